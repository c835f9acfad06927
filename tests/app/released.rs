//! What was released keeps working. `tests/released` has the evidence, and says where it came from.

use std::collections::BTreeSet;
use std::panic::{RefUnwindSafe, UnwindSafe};

use serde_json::Value;
use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::{hip, vulkan};

use crate::support::{Folder, error, start};

/// Each one's scene, and the options with which it is made again, unless today's product would rightly differ.
const DUMPS: [(&str, Option<&str>, &[u8]); 7] = [
    ("ripple", Some(""), include_bytes!("../released/dumps/ripple.npy")),
    ("testcard", Some(""), include_bytes!("../released/dumps/testcard.npy")),
    // Its walls neither stuck nor slipped.
    ("fluid", None, include_bytes!("../released/dumps/fluid.npy")),
    ("fluid", Some("--set viscosity=0.003 --set lid=1"), include_bytes!("../released/dumps/fluid-0.3.0.npy")),
    // Its wavenumber was more than the grid can carry.
    ("quantum", None, include_bytes!("../released/dumps/quantum.npy")),
    ("quantum", Some(""), include_bytes!("../released/dumps/quantum-0.3.0.npy")),
    // Its tour began with the smoke rings.
    ("vortex", Some("--set flow=rings"), include_bytes!("../released/dumps/vortex-0.3.0.npy")),
];

#[test]
fn every_option_and_value_is_still_accepted() {
    let (folder, options) = (Folder::new(), include_str!("../released/options.txt"));
    assert!(options.lines().count() > 40);
    for option in options.lines() {
        // The help comes only once all before it has been parsed.
        assert_eq!(start(&mut folder.command(&format!("{option} --help"))).end().status, Some(0), "{option}");
    }
    start(&mut folder.command("--sync sometimes --help")).end().refused(2, "'sometimes'", "bridge");
    folder.run("render --size 16 --resolution 8x8 --out picture.png");
    folder.run("check --only pairing --report page.html");
    folder.run("bench --only matmul --size 16");
    assert_eq!(folder.names(), ["page.html", "picture.png"]);
}

/// Adds a line for the path and type of each value in `value`.
fn describe(value: &Value, path: String, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, value)| describe(value, format!("{path}.{key}"), lines));
        }
        Value::Array(items) => return items.iter().for_each(|value| describe(value, format!("{path}[]"), lines)),
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    lines.insert(format!("{path} {kind}"));
}

#[test]
fn every_json_key_is_still_there_with_its_type() {
    for section in include_str!("../released/json.txt").split("\n\n") {
        let ((command, released), mut now) = (section.split_once('\n').unwrap(), BTreeSet::new());
        describe(&Folder::new().run(command).json(), String::new(), &mut now);
        // What is null on one machine has a value on another.
        let is_kept = |line: &str| match line.strip_suffix("null") {
            Some(path) => now.iter().any(|found| found.starts_with(path)),
            None => now.contains(line),
        };
        let lost: Vec<_> = released.lines().filter(|line| !is_kept(line)).collect();
        assert!(lost.is_empty() && released.lines().count() > 10, "`vkhip {command}` has lost {lost:?}");
    }
}

#[test]
fn each_scene_dumps_what_it_did() {
    for (scene, options, bytes) in DUMPS {
        let (Some(options), folder) = (options, Folder::new()) else { continue };
        folder.write("old.npy", bytes);
        let old: Vec<_> = folder.field("old.npy").into_iter().map(f64::from).collect();
        let again = folder.dump(&format!("--scene {scene} --size 24 --frames 20 --precision f32 {options}"));
        assert!(error(&again, &old) < 1e-3, "{scene} is now {} away", error(&again, &old));
        assert_eq!(std::fs::read(folder.path("dump.npy")).unwrap()[..128], bytes[..128], "{scene}'s header");
    }
}

#[test]
fn each_released_dump_loads_whole() {
    for (scene, _, bytes) in DUMPS {
        let folder = Folder::new();
        folder.write("old.npy", bytes);
        let old: Vec<_> = folder.field("old.npy").into_iter().map(f64::from).collect();
        // No time passes, so the field comes back as it went in. The test card loads nothing.
        let still = match scene {
            "ripple" => "--set rain=0",
            "fluid" => "--set stir=0",
            "quantum" | "vortex" => "",
            _ => continue,
        };
        let loaded = folder.dump(&format!("--scene {scene} --load old.npy --precision f32 --set dt=0 {still}"));
        assert!(error(&loaded, &old) < 1e-4, "{scene} loads {} away", error(&loaded, &old));
    }
}

/// It is the compiler that checks these.
const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    const fn survives_a_panic<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    crosses_threads::<(vkhip::Context, vkhip::Ring<f32>, vkhip::StreamTurn<f32>, vkhip::VulkanTurn<f32>)>();
    crosses_threads::<(vkhip::SharedBuffer<f32>, vkhip::SharedSemaphore, hip::ExternalSemaphore)>();
    crosses_threads::<(hip::Device, hip::Stream, hip::Buffer<f32>, hip::Slice<f32>, hip::Event, hip::Graph)>();
    crosses_threads::<(hip::Module, hip::Kernel, Matmul<f32>, Operands<f32>)>();
    survives_a_panic::<(vulkan::Instance, vulkan::Device, vulkan::Buffer, vulkan::Semaphore, vulkan::Validation)>();
    survives_a_panic::<(vkhip::Error, vkhip::RingDesc, vkhip::Survey, MatmulDesc, hip::DevicePtr<f32>)>();
};
