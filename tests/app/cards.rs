//! The cards that people own, on the stand-in: with only a driver, and with their libraries' habits.

use hip_stand_in::Machine;

use crate::desktop::Desktop;
use crate::stand_in::{RENDER, check, run};
use crate::support::{Ended, Folder, error, eventually, start};

fn geforce_with_only_its_driver() -> Machine {
    Machine::with(&["libcuda.so.1"])
}

/// Shows three frames in a window. What the overlay says is among the errors.
fn window(machine: &Machine, habits: &str, arguments: &str) -> Ended {
    let desktop = Desktop::new();
    let mut command =
        desktop.folder.command(&format!("--scene ripple --size 32 --frames 3 --resolution 800x600 {arguments}"));
    command.env("DISPLAY", &desktop.display).env("VKHIP_LOG", "vkhip::window::overlay=trace");
    start(machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), habits)).end()
}

#[test]
fn a_geforce_with_only_its_driver_runs_every_scene_as_the_cpu_does() {
    let (machine, folder) = (geforce_with_only_its_driver(), Folder::new());
    for scene in ["ripple --set rain=100", "fluid", "quantum", "vortex"] {
        let arguments = format!("render --scene {scene} --size 24 --frames 3 --resolution 16x10 --dump dump.npy");
        folder.run(&format!("{arguments} --backend cpu"));
        let expected = Vec::from_iter(folder.field("dump.npy").into_iter().map(f64::from));
        let said = run(&machine, &folder, "pascal", &format!("{arguments} --backend auto")).succeeded().stderr;
        assert!(said.contains("in f32 on Stand-in GeForce (nvidia): the built-in matmul"), "{said}");
        assert!(error(&folder.field("dump.npy"), &expected) < 1e-4, "{scene}");
    }
    let short = run(&machine, &folder, "", "render --backend nvidia --precision f16");
    short.refused(1, "the built-in matmul in f16: NVRTC is not installed", "CUDA toolkit");
}

#[test]
fn each_source_is_compiled_once() {
    let (machine, desktop) = (Machine::with(&["libamdhip64.so.6", "libhiprtc.so.6"]), Desktop::new());
    let mut command = desktop.folder.command("--backend amd --size 16 --set flow=rest --resolution 64x64 --no-overlay");
    let window = desktop.show(machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "trace"));
    eventually("the scene", || window.program.said().contains("vortex 16").then_some(()));
    // A reset sets the scene up again.
    window.send("key r");
    eventually("the reset", || (window.program.said().matches("vortex 16").count() == 2).then_some(()));
    let said = window.end("Escape").stderr;
    // The solver's kernels and the ink's, a matmul for each direction of the transforms, and one for the shadow.
    assert_eq!(said.matches("call hiprtcCompileProgram").count(), 5);
}

#[test]
fn the_window_says_what_a_library_would_gain_and_which_gpu_it_passed_over() {
    let said = window(&geforce_with_only_its_driver(), "", "--backend auto").succeeded().stderr;
    assert!(said.contains("cuBLASLt is not installed. With it,") && !said.contains("Passed over"), "{said}");
    let said = window(&Machine::with(&["libamdhip64.so.6"]), "", "--backend auto").succeeded().stderr;
    assert!(said.contains("Passed over Stand-in Radeon: hipRTC is not installed"), "{said}");
}

#[test]
fn a_slow_start_says_what_it_is_doing() {
    let said = window(&Machine::cuda_13(), "slow=cuInit slow-by=3100", "--backend nvidia").succeeded().stderr;
    assert!(said.contains("still starting: loading the drivers"), "{said}");
}

#[test]
fn only_a_window_with_no_dump_chooses_f32_by_timing() {
    let machine = Machine::cuda_13();
    let takes =
        |ended: Ended, precision: &str| assert!(ended.stderr.contains(&format!(" in {precision} on")), "{ended:?}");
    takes(window(&machine, "slow-f16", "--backend nvidia"), "f32");
    takes(window(&machine, "slow=cublasLtMatmul", "--backend nvidia"), "f16");
    takes(window(&machine, "slow-f16", "--backend nvidia --dump dump.npy"), "f16");
    takes(run(&machine, &Folder::new(), "slow-f16", "render --backend nvidia --size 16 --frames 1"), "f16");
}

#[test]
fn on_rdna_4_the_library_may_read_past_the_end_of_an_operand() {
    check(&Machine::rocm_6(), "architecture=gfx1201 overreads", "", &["in f16", "hipBLASLt"]);
    let (machine, folder) = (Machine::rocm_6(), Folder::new());
    let mut command = folder.command(&format!("{RENDER} --scene vortex --size 16"));
    let with_no_margin = start(machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "overreads")).end();
    assert!(with_no_margin.stderr.contains("run off their allocation"), "{with_no_margin:?}");
}

#[test]
fn on_rdna_3_and_4_f32_goes_to_the_built_in_kernel_unless_the_library_is_asked_for() {
    let machine = Machine::rocm_6();
    check(&machine, "architecture=gfx1201", "--precision f32", &["the built-in matmul", "its f32 is slow"]);
    check(&machine, "architecture=gfx1100", "--precision f32 --matmul library", &["hipBLASLt"]);
    check(&machine, "architecture=gfx942", "--precision f32", &["hipBLASLt"]);
}

#[test]
fn memory_that_only_vulkan_knows_to_be_in_use_is_counted() {
    let ended =
        run(&Machine::rocm_6(), &Folder::new(), "discrete budget=100", &format!("{RENDER} --scene vortex --size 128"));
    ended.refused(1, "has 0.10 GiB free", "smaller --size");
}

#[test]
fn staging_takes_a_third_copy_only_where_vulkan_refuses_the_pinned_buffer() {
    let host_functions = |habits| {
        let arguments = format!("{RENDER} --size 16 --frames 5 --memory staged --sync host");
        run(&Machine::rocm_6(), &Folder::new(), habits, &arguments)
            .succeeded()
            .stderr
            .matches("call hipLaunchHostFunc")
            .count()
    };
    assert!(host_functions("trace no-host-import") >= host_functions("trace") + 5);
    check(
        &Machine::rocm_6(),
        "no-host-import",
        "--memory staged",
        &["staged memory", "skipped one host buffer for both"],
    );
    let arguments = "check --backend amd --device radeon --only ordering --memory staged --sync bridge --frames 40";
    run(&Machine::rocm_6(), &Folder::new(), "no-host-import", arguments).succeeded();
}

#[test]
fn a_flow_that_diverges_pauses_the_window_which_still_closes() {
    let (desktop, machine) = (Desktop::new(), Machine::rocm_6());
    let mut command =
        desktop.folder.command("--backend amd --size 16 --precision f32 --matmul library --resolution 300x200");
    let window = desktop.show(machine.prepare(&mut command, env!("CARGO_TARGET_TMPDIR").as_ref(), "inflates=200"));
    eventually("the pause", || window.send("getwindowname ID").contains("paused").then_some(()));
    window.send("key Escape");
    let ended = window.program.end();
    assert!(ended.stderr.contains("diverged") && !ended.stderr.contains("panicked"), "{ended:?}");
}
