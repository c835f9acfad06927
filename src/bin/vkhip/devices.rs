//! `vkhip devices`: what this machine can run, and why it cannot run the rest.

use std::fmt::Write;

use serde_json::{Value, json};
use vkhip::hip::{self, Library};
use vkhip::vulkan::{self, Validation};
use vkhip::{Context, Memory, Pair, Survey, SyncMode};

use crate::options::Options;
use crate::{Result, machine};

pub fn run(options: &Options, as_json: bool, validation: Option<&Validation>) -> Result<()> {
    let instance = machine::instance(options, &[], validation)?;
    let survey = Survey::new(&instance, options.backends())?;
    let rows = machine::choose(&survey, options.device.as_deref())?;
    if let ([], [(_, error), ..]) = (&rows[..], &survey.missing[..]) {
        return Err(error.clone().into());
    }
    let missing = |(backend, error): &(hip::Backend, vkhip::Error)| json!({"backend": backend.to_string(), "cause": error.cause(), "help": error.help()});
    let report = json!({
        "devices": rows.iter().map(|&row| describe(&instance, row, &survey.pairs[row])).collect::<Vec<_>>(),
        "missing": survey.missing.iter().map(missing).collect::<Vec<_>>(),
    });
    crate::print(if as_json { format!("{report:#}") } else { text(&report) })
}

fn describe(instance: &vulkan::Instance, row: usize, pair: &Pair) -> Value {
    let Pair { hip, vulkan, .. } = pair;
    let failure = |error: &vkhip::Error| json!({"cause": error.cause(), "help": error.help()});
    let library = |library: vkhip::Result<Library>| match library {
        Ok(Library { name, version, path, .. }) => {
            json!({"name": name, "version": version, "path": path.map(|path| path.display().to_string())})
        }
        Err(error) => failure(&error),
    };
    let mut device = json!({
        "index": row,
        "backend": hip.backend.to_string(),
        "name": hip.name,
        "architecture": hip.architecture,
        "pci": hip.identity.pci.map(|pci| pci.to_string()),
        "memory_bytes": hip.memory_bytes,
        "runtime": library(Ok(hip.runtime.clone())),
        "vulkan": {
            "name": vulkan.name,
            "driver": vulkan.driver,
            "pci": vulkan.identity.pci.map(|pci| pci.to_string()),
            "software": vulkan.is_software(),
        },
    });
    match hip::Device::open(hip)
        .and_then(|hip| Ok(Context::from_devices(vulkan::Device::new(instance, vulkan, &[])?, hip)))
    {
        Ok(context) => {
            device["matmul"] = library(context.hip().matmul_library());
            device["compiler"] = if hip.compiles_kernels { library(context.hip().compiler()) } else { Value::Null };
            device["memory"] = Memory::ALL
                .iter()
                .filter(|&&memory| context.check_memory(memory).is_ok())
                .map(ToString::to_string)
                .collect();
            device["sync"] = SyncMode::ALL
                .iter()
                .filter(|&&mode| context.check_sync(mode).is_ok())
                .map(ToString::to_string)
                .collect();
        }
        Err(error) => device["error"] = failure(&error),
    }
    device
}

/// The same report, for people.
fn text(report: &Value) -> String {
    let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let describe = |value: &Value| match value {
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        _ if value["cause"].is_string() => format!("{}; {}", words(&value["cause"]), words(&value["help"])),
        _ => ["name", "version", "driver", "path"]
            .iter()
            .filter_map(|&key| value[key].as_str())
            .collect::<Vec<_>>()
            .join("  "),
    };
    let mut text = String::new();
    for device in list(&report["devices"]) {
        let gibibytes = device["memory_bytes"].as_f64().unwrap_or_default() / f64::from(1 << 30);
        let [backend, name, architecture, pci] =
            ["backend", "name", "architecture", "pci"].map(|key| words(&device[key]));
        let _ = writeln!(
            text,
            "{}",
            format!("{}  {backend}: {name}  {architecture}  {gibibytes:.0} GiB  {pci}", device["index"]).trim_end()
        );
        for key in ["vulkan", "runtime", "matmul", "compiler", "memory", "sync", "error"] {
            if !device[key].is_null() {
                let _ = writeln!(text, "     {key:<9} {}", describe(&device[key]));
            }
        }
    }
    for missing in list(&report["missing"]) {
        let _ = writeln!(text, "-  {}: {}", words(&missing["backend"]), describe(&missing));
    }
    text.trim_end().to_owned()
}
