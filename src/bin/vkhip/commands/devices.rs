//! `vkhip devices`: what this machine can run, and why it cannot run the rest.

use std::fmt::Write;

use serde_json::{Value, json};
use vkhip::hip::{self, Library};
use vkhip::{Context, Memory, Pair, SyncMode};

use crate::engine::Hardware;
use crate::terminal::{Failure, advice, print};

pub fn run(hardware: &Hardware, as_json: bool) -> Result<(), Failure> {
    let desc = hardware.desc();
    let (instance, survey) = desc.survey()?;
    let rows = desc.choices(&survey)?;
    let describe_row =
        |&row: &usize| describe(row, &survey.pairs[row], Context::of_pair(&instance, &survey.pairs[row], &desc));
    if let ([], [(_, error), ..]) = (&rows[..], &survey.missing[..]) {
        return Err(error.clone().into());
    }
    let missing = |(backend, error): &(hip::Backend, vkhip::Error)| json!({"backend": backend.to_string(), "cause": error.cause(), "help": advice(error)});
    let report = json!({
        "devices": rows.iter().map(describe_row).collect::<Vec<_>>(),
        "missing": survey.missing.iter().map(missing).collect::<Vec<_>>(),
    });
    print(if as_json { format!("{report:#}") } else { text(&report) })
}

fn describe(row: usize, pair: &Pair, opened: vkhip::Result<Context>) -> Value {
    let Pair { hip, vulkan, .. } = pair;
    let failure = |error: &vkhip::Error| json!({"cause": error.cause(), "help": advice(error)});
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
    match opened {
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

/// Formats the JSON report as text for people.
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
