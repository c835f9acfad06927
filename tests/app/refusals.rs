//! What a user is told when something is wrong: a cause and a cure, the right status, and no files left behind.

use std::process::Command;

use crate::support::{Folder, on_gpu, program, start};

#[test]
fn wrong_usage_is_two_lines_and_status_2() {
    let folder = Folder::new();
    for (arguments, cause, cure) in [
        ("render --size 0", "from 16 to 8192", "--help"),
        ("render --size 100000", "from 16 to 8192", "--help"),
        ("render --size -5", "from 16 to 8192", "--help"),
        ("render --frames 0", "from 1 to", "--help"),
        ("render --slots 65", "from 1 to 64", "--help"),
        ("render --resolution 0x10", "1920x1080", "--help"),
        ("render --resolution 100000x100000", "from 1 to 8192", "--help"),
        ("render --set colour=red", "no key \"colour\"", "gravity, tension, depth, viscosity, dt, steps, rain"),
        ("--set colour=red", "no key \"colour\"", "viscosity"),
        ("--set colour=red render --set rain=0", "no key \"colour\"", "gravity"),
        ("--out a.png --set colour=red render", "no key \"colour\"", "gravity"),
        ("render --set rain", "has no value", "KEY=VALUE"),
        ("render --set depth=-1", "depth cannot be \"-1\"", "from 0.0001 to 100"),
        ("render --sync sometimes", "'sometimes'", "auto, timeline, binary, bridge, host"),
        ("render --scene lava", "'lava'", "ripple"),
        ("render --scene quantum --set walls=1", "walls cannot be \"1\"", "slits or none"),
        ("render --scene testcard --load in.npy", "nothing to load", "--scene"),
        ("render --sabotage no-wait", "something that would notice", "--scene testcard"),
        ("render --scene testcard --sabotage no-wait --sync host", "the caller has waited", "--sync"),
        ("check --only nothing", "no case is named", "ordering"),
        ("check --set rain=0", "'--set'", "--"),
        ("bench --load in.npy", "'--load'", "vkhip bench --help"),
        ("--out a.png", "'--out'", "`vkhip render --out`"),
        ("--check", "'--check'", "`vkhip check`"),
        ("render --sise 64", "'--sise'", "--size"),
        ("render --out pool.gif", "not a PNG", ".png"),
        ("render --out pool%d.mp4", "a video for each frame", ".png"),
        ("render --out x.png --dump x.png", "a name for pictures", ".npy"),
        ("render --out x --dump ./x", "--dump would replace ./x", "another name"),
        ("render --out x%d --dump x7", "--dump would replace x7", "another name"),
        ("render --out - --dump /dev/stdout", "cannot share standard output", "a file"),
        ("--dump x%d.npy", "cannot dump each one", "vkhip render"),
    ] {
        start(&mut folder.command(arguments)).end().refused(2, cause, cure);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn what_the_machine_cannot_do_is_two_lines_and_status_1() {
    let folder = Folder::new();
    for (arguments, cause, cure) in [
        ("render --device voodoo", "no device \"voodoo\"", "vkhip devices"),
        ("render --device 99", "no device \"99\"", "use 0"),
        ("render --backend cpu --sync timeline", "the CPU imports no semaphores", "--sync bridge"),
        ("render --backend cpu --sync binary", "the CPU imports no semaphores", "--sync bridge"),
        ("render --backend cpu --matmul builtin", "for GPUs", "--matmul library"),
        ("render --scene fluid --precision bf16 --size 513", "unstable in bf16 above size 512", "--precision f32"),
        ("render --out nowhere/pool.png", "cannot write nowhere/pool.png", "create its folder"),
        ("render --size 16 --set rain=1000 --set dt=1 --set steps=11", "11000 drops a frame", "fewer steps"),
        ("render --dump .", "cannot write .", "choose a file"),
        ("render --load nothing.npy", "cannot load nothing.npy", "numpy.save"),
    ] {
        start(&mut folder.command(arguments)).end().refused(1, cause, cure);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn a_size_that_will_not_fit_is_refused_before_it_is_allocated() {
    // About 100 GiB on a GPU, or 93 GiB on the CPU at the most that lavapipe binds.
    let size = if on_gpu() { 8192 } else { 5700 };
    let ended = start(&mut Folder::new().command(&format!("render --size {size} --slots 64 --memory staged"))).end();
    ended.refused(1, "GiB free", "--size");
}

#[test]
fn a_hidden_or_missing_gpu_is_an_error_when_asked_for() {
    let folder = Folder::new();
    for backend in ["amd", "nvidia"] {
        let mut command = folder.command(&format!("render --backend {backend}"));
        let ended = start(command.env("CUDA_VISIBLE_DEVICES", "-1").env("HIP_VISIBLE_DEVICES", "-1")).end();
        match ended.stderr.contains("sees no GPU") {
            true => ended.refused(1, "is installed but sees no GPU", "_VISIBLE_DEVICES"),
            false if ended.stderr.contains("too old") => ended.refused(1, "is too old", "install"),
            false => ended.refused(1, "is not installed", "install"),
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_rocm_that_was_pointed_at_and_does_not_load_is_not_replaced_by_another() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("lib")).unwrap();
    folder.write("lib/libamdhip64.so.6", "");
    let ended = start(folder.command("render --backend amd").env("ROCM_PATH", folder.path(""))).end();
    ended.refused(1, "libamdhip64.so.6: file too short", "ROCM_PATH");
}

#[cfg(target_os = "linux")]
#[test]
fn no_vulkan_loader_driver_or_layer_each_say_what_to_install() {
    let folder = Folder::new();
    let with = |arguments, variables: &[&str], value: &str| {
        start(folder.command(arguments).envs(variables.iter().map(|name| (name, folder.path(value))))).end()
    };
    for command in ["", "render", "devices"] {
        with(command, &["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], "none.json").refused(
            1,
            "no Vulkan driver",
            "mesa-vulkan-drivers",
        );
    }
    with("render --validate", &["VK_LAYER_PATH"], "").refused(
        1,
        "validation layer is not installed",
        "vulkan-validationlayers",
    );
    folder.write("libvulkan.so.1", "");
    with("render", &["LD_LIBRARY_PATH"], "").refused(1, "the Vulkan loader", "libvulkan1");
}

/// Mesa's driver for Intel GPUs loads anywhere, and finds none here.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
#[ignore = "needs Mesa's drivers, and a machine without Intel graphics"]
fn real_mesa_without_a_device_says_so() {
    let folder = Folder::new();
    folder.write(
        "intel.json",
        r#"{"file_format_version": "1.0.0", "ICD": {"library_path": "libvulkan_intel.so", "api_version": "1.3.0"}}"#,
    );
    let ended = start(folder.command("render").env("VK_DRIVER_FILES", folder.path("intel.json"))).end();
    ended.refused(1, "there is no Vulkan device", "mesa-vulkan-drivers");
}

#[test]
#[ignore = "needs ROCm 6.1 or later, and no AMD GPU"]
fn real_rocm_without_a_gpu_says_so_and_is_passed_over() {
    let folder = Folder::new();
    start(&mut folder.command("render --backend amd")).end().refused(
        1,
        "hipInit returned hipErrorNoDevice",
        "/dev/kfd",
    );
    let line = folder.run("render --backend auto --size 16 --resolution 8x8").stderr;
    assert!(line.contains("skipped amd (ROCm is installed but sees no GPU"), "{line}");
}

#[test]
#[ignore = "needs Debian's libamdhip64-5, and no other ROCm on the system's paths"]
fn real_rocm_5_is_too_old() {
    let ended = start(Folder::new().command("render --backend amd").env_remove("ROCM_PATH")).end();
    let loaded = std::fs::canonicalize("/usr/lib/x86_64-linux-gnu/libamdhip64.so.5").unwrap();
    ended.refused(1, &format!("{} is too old", loaded.display()), "ROCm 6.1 or later");
}

#[test]
fn each_shell_gets_completions_for_the_commands_and_their_values() {
    for shell in ["bash", "zsh", "fish"] {
        let script = start(Command::new(program()).args(["completions", shell])).end().succeeded().text();
        assert!(["bench", "sabotage", "testcard"].iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
fn devices_lists_the_same_machine_as_text_and_as_json() {
    let folder = Folder::new();
    let report: serde_json::Value =
        serde_json::from_slice(&folder.run("devices --json --backend auto").stdout).unwrap();
    let (text, devices) = (folder.run("devices --backend auto").text(), report["devices"].as_array().unwrap());
    for (index, device) in devices.iter().enumerate() {
        assert_eq!(device["index"], index);
        assert!(text.contains(&format!(
            "{index}  {}: {}",
            device["backend"].as_str().unwrap(),
            device["name"].as_str().unwrap()
        )));
    }
    let cpu = devices.last().unwrap();
    assert_eq!(
        (&cpu["backend"], &cpu["sync"], &cpu["matmul"]["name"]),
        (&"cpu".into(), &serde_json::json!(["bridge", "host"]), &"gemm".into())
    );
    for missing in report["missing"].as_array().unwrap() {
        assert!(text.contains(missing["cause"].as_str().unwrap()) && text.contains(missing["help"].as_str().unwrap()));
    }
    let name = cpu["name"].as_str().unwrap();
    let by_name = start(
        folder.command("render --backend auto --size 16 --resolution 8x8").args(["--device", &name.to_uppercase()]),
    )
    .end()
    .succeeded();
    assert!(by_name.stderr.contains("(cpu)"));
}

#[test]
fn the_help_is_one_page_that_starts_with_examples_and_points_to_the_rest() {
    let help = |arguments| {
        start(std::process::Command::new(crate::support::program()).arg(arguments)).end().succeeded().text()
    };
    let (short, long) = (help("--help"), help("help"));
    assert!(short.starts_with("Examples:") && short.lines().count() <= 50 && short.contains("`vkhip help`"), "{short}");
    assert!(!short.contains("--sabotage") && long.contains("--sabotage") && long.contains("viscosity"), "{long}");
}

#[test]
fn an_option_that_a_command_has_no_use_for_is_refused_and_is_not_in_its_help() {
    let folder = Folder::new();
    for (arguments, unused, used) in [
        ("devices --load x.npy", "--load", "--backend"),
        ("--size 16 check --only matmul", "--size", "--sabotage"),
        ("render --size 16 --resolution 8x8 --present copy", "--present", "--dump"),
    ] {
        start(&mut folder.command(arguments)).end().refused(2, &format!("'{unused}'"), "--");
        let command = arguments.split(' ').find(|word| ["devices", "check", "render"].contains(word)).unwrap();
        let help = folder.run(&format!("{command} --help")).text();
        assert!(help.contains(used) && !help.contains(unused), "{help}");
    }
}
