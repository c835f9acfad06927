//! The examples check their own results. This runs each, with validation, on the CPU and on the stand-in, or on the GPU.

use std::process::Command;

use hip_stand_in::Machine;

use crate::desktop::Desktop;
use crate::support::{Folder, on_gpu, program, start};

fn passes(command: &mut Command, folder: &Folder) -> String {
    let ended =
        start(command.current_dir(folder.path("")).env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")).end();
    let said = ended.text() + &ended.stderr;
    // wgpu asks a GPU for properties that Debian's validation layer is too old to know.
    let is_a_fault = |line: &str| line.contains("Validation Error") && !line.contains("Properties2-pNext-pNext");
    assert!(
        ended.status == Some(0) && !said.lines().any(is_a_fault) && !said.contains("stand-in: leak"),
        "{command:?}: {said}"
    );
    said
}

#[test]
fn every_example_passes_and_so_does_its_hip() {
    run_examples("");
}

#[test]
fn the_example_of_the_viewer_saves_its_product_where_there_is_no_display() {
    let (folder, mut command) = (Folder::new(), Command::new(program().with_file_name("examples").join("show")));
    passes(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), &folder);
    let picture = folder.picture("vkhip-product.png");
    // The wave is 1 at element 49 and −1 at 84. The map runs from blue to red.
    let [most, least] = [(49, 49), (49, 84)].map(|place| picture[place].0);
    assert!(
        picture.dimensions() == (256, 256) && most[0] > 3 * most[2] && least[2] > 3 * least[0],
        "{most:?} {least:?}"
    );
}

#[test]
fn every_released_example_still_passes() {
    if !program().with_file_name("examples").join("released_minimal").exists() {
        return crate::alone::cannot_run("scripts/released has not built them");
    }
    run_examples("released_");
}

fn run_examples(prefix: &str) {
    let (desktop, machine) = (Desktop::new(), (!on_gpu()).then(Machine::rocm_6));
    let names = [
        "minimal",
        "own_kernel",
        "threads",
        "own_device",
        "vulkan_to_hip",
        "by_hand",
        "image",
        "particles 20",
        "vertices 5",
    ];
    let newer = prefix.is_empty().then_some("network 3");
    for line in names.into_iter().chain(newer).chain(cfg!(feature = "wgpu-31").then_some("wgpu")) {
        let mut words = line.split(' ');
        let file = program().with_file_name("examples").join(format!("{prefix}{}", words.next().unwrap()));
        assert!(file.exists(), "{} has not been built: run all the tests, or add --examples", file.display());
        let mut command = Command::new(file);
        passes(command.args(words).env("DISPLAY", &desktop.display).env_remove("WAYLAND_DISPLAY"), &desktop.folder);
        if let Some(machine) = &machine {
            let said =
                passes(machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "trace"), &desktop.folder);
            assert!(said.contains("call hipImportExternalMemory"), "{line} did not use the stand-in: {said}");
        }
    }
}

#[test]
#[ignore = "needs Debian's ROCm: run scripts/amd"]
fn real_debian_headers_compile_the_cpp_example_which_passes_on_the_stand_in() {
    let (folder, machine) = (Folder::new(), Machine::rocm_6());
    let headers = std::path::PathBuf::from(std::env::var_os("VKHIP_TEST_DEBIAN").unwrap()).join("usr/include");
    let mut compiler = Command::new("g++");
    compiler.args(["-Wall", "-Werror", "-D__HIP_PLATFORM_AMD__", "examples/interop.cpp", "-isystem"]).arg(headers);
    compiler.arg(machine.root().join("lib/driver.so")).args(["-lvulkan", "-o"]).arg(folder.path("interop"));
    start(&mut compiler).end().succeeded();

    let run = |habits, arguments: &[&str]| {
        let mut command = Command::new(folder.path("interop"));
        start(machine.prepare(command.args(arguments), folder.path("").as_ref(), habits)).end()
    };
    for (habits, arguments) in [("", &[][..]), ("", &["1"]), ("semaphores=work", &["3", "timeline"])] {
        let ended = run(habits, arguments).succeeded();
        assert!(ended.text().contains("a handoff takes") && !ended.stderr.contains("stand-in:"), "{ended:?}");
    }
    assert!(run("wrong-product", &[]).stderr.contains("failed: a right product"));
}

/// Whether a window shows some frame of the example `raw`, which is three travelling waves.
fn shows_the_waves(shot: &image::RgbImage) -> bool {
    let matches = |frame: u32| {
        shot.enumerate_pixels().step_by(101).all(|(x, y, pixel)| {
            let [across, down] = [x as f32 / shot.width() as f32, y as f32 / shot.height() as f32];
            let turns = [2.0 * across + down, 1.5 * down - across, 0.5 * across - 2.0 * down];
            let wave = |turns: f32| 127.5 + 127.5 * (std::f32::consts::TAU * (turns + frame as f32 / 120.0)).sin();
            pixel.0.into_iter().zip(turns).all(|(seen, turns)| (f32::from(seen) - wave(turns)).abs() < 12.0)
        })
    };
    (0..120).any(matches)
}

#[test]
fn the_raw_example_shows_its_product_through_a_resize_on_both_vendors() {
    for (machine, way) in [(Machine::rocm_6(), "with the bridge"), (Machine::cuda_13(), "with a shared semaphore")] {
        let (desktop, mut command) = (Desktop::new(), Command::new(program().with_file_name("examples").join("raw")));
        machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "").env_remove("WAYLAND_DISPLAY");
        command.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
        let window = desktop.show(command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"));
        let first = window.until("the waves", shows_the_waves);
        window.until("them to move", |shot| shows_the_waves(shot) && *shot != first);
        window.send("windowsize ID 500 300");
        window.until("them in the new size", |shot| shot.dimensions() == (500, 300) && shows_the_waves(shot));
        window.send("key alt+F4");
        let ended = window.program.end().succeeded();
        let said = ended.text() + &ended.stderr;
        assert!(said.contains(way) && !said.contains("Validation") && !said.contains("stand-in:"), "{said}");
    }
}

#[test]
fn with_no_gpu_the_raw_example_names_another() {
    let (machine, mut command) = (Machine::with(&[]), Command::new(program().with_file_name("examples").join("raw")));
    machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "").env("HIP_VISIBLE_DEVICES", "-1");
    let ended = start(&mut command).end();
    assert!(ended.status == Some(1) && ended.stderr.contains("`particles`"), "{ended:?}");
}
