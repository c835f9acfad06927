//! The ink, against known answers.

use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

use glam::{DVec3, dvec3};
use vkhip::half::f16;

use super::tracers::{Owner, Pour, Tracer, Tracers};
use super::*;
use crate::kernels::Kernels;
use crate::scenes::tests::{on_gpu, stream};
use crate::scenes::worst;

fn with_setup<R>(size: usize, set: &str, precision: Precision, make: impl FnOnce(&Setup) -> Result<R>) -> R {
    let (stream, settings) = (&stream(), &Settings::parse(SCENE.parameters, set.split_whitespace()).unwrap());
    let matmuls = &Matmuls::new(stream, precision, None, 1.0);
    make(&Setup { stream, matmuls, must_multiply: true, size, plane_stride: 0, settings, seed: 1, start: None })
        .unwrap()
}

/// A fluid in the mode (1, 0, 1), with tracers at these places and of these weights.
fn one_mode<T: Element>(setup: &Setup, speed: f32, ink: &[(DVec3, i16)]) -> Result<(Solver<T>, Tracers)> {
    let resolution = Resolution::new(setup.size);
    let mut solver = Solver::new(setup, resolution, resolution)?;
    let mode = resolution.modes * resolution.modes + 1;
    setup.stream.fill(solver.state.slice(mode..=mode)?, speed)?;
    setup.stream.fill(solver.state.slice(2 * resolution.modes.pow(3) + mode..)?.slice(..1)?, -speed)?;
    solver.project_and_rescale(speed.into())?;

    let mut tracers = Tracers::new(setup, &Kernels::load(setup.stream, &ink_kernels::SOURCE)?, resolution, ink.len())?;
    tracers.empty(Owner::Flow, false)?;
    tracers.pour(Owner::Flow, Pour { share: 1.0, ..Pour::default() })?;
    let bits = |&(place, weight): &(DVec3, i16)| {
        let [x, y, z] = (place / PI).as_vec3().to_array().map(f32::to_bits);
        [x, y, z, (weight as u32) << 16 | 0xff00]
    };
    setup.stream.upload(&tracers.pool(Owner::Flow).tracers, &Vec::from_iter(ink.iter().map(bits)))?;
    Ok((solver, tracers))
}

fn place(tracer: &Tracer) -> DVec3 {
    PI * DVec3::from_array([0, 1, 2].map(|axis| f32::from_bits(tracer[axis]).into()))
}

/// If the weight per unit volume is π/2 − z, the mode (1, 0, 1) oscillates as cos(t / √2). Returns the largest error from that.
fn error_of_the_wave<T: Element>(setup: &Setup) -> Result<f64> {
    let side = 2 * setup.size;
    let at = |index: usize| (index % side) as f64 * PI / side as f64 + FRAC_PI_2 / side as f64;
    let tracer = |index| {
        (
            dvec3(at(index), at(index / side), at(index / side / side)),
            (1e3 * (FRAC_PI_2 - at(index / side / side))).round() as i16,
        )
    };
    let (mut solver, mut tracers) = one_mode::<T>(setup, 0.05, &Vec::from_iter((0..side.pow(3)).map(tracer)))?;
    tracers.unit_of_weight = 1e-3 * (PI / side as f64).powi(3);
    let (mode, mut errors) = (Resolution::new(setup.size).modes.pow(2) + 1, Vec::new());
    for eighths in 1..=4 {
        solver.advance(1.1, 0.05, Damping::default(), &mut tracers)?;
        let swing = f64::from(setup.stream.download(solver.state.slice(mode..=mode)?)?[0]) / 0.05;
        errors.push(swing - (1.1 * f64::from(eighths) / SQRT_2).cos());
    }
    Ok(worst(errors))
}

#[test]
fn ink_that_is_heavier_below_makes_a_wave_of_the_right_frequency() {
    let in_f32 = with_setup(24, "", Precision::F32, error_of_the_wave::<f32>);
    let in_f16 = with_setup(if on_gpu() { 48 } else { 24 }, "", Precision::F16, error_of_the_wave::<f16>);
    println!("the wave is off by {in_f32:.1e} in f32, and {in_f16:.1e} in f16");
    assert!(in_f32 < 1e-2 && in_f16 < 1e-2);
}

#[test]
fn weightless_tracers_keep_to_the_streamlines_of_a_steady_flow() {
    let mut random = fastrand::Rng::with_seed(1);
    let ink = [(); 512].map(|()| (PI * DVec3::from_array([(); 3].map(|()| random.f64())), 0));
    let ends = with_setup(30, "", Precision::F32, |setup| {
        let (mut solver, mut tracers) = one_mode::<f32>(setup, 1.0, &ink)?;
        // The tracers in the middle go round five times in this time.
        solver.advance(32.0, 0.1, Damping::default(), &mut tracers)?;
        setup.stream.download(&tracers.pool(Owner::Flow).tracers)
    });
    let stream_function = |place: DVec3| place.x.sin() * place.z.sin();
    let pairs = || ink.iter().map(|&(start, _)| start).zip(ends.iter().map(place));
    let strayed =
        worst(pairs().flat_map(|(start, end)| [stream_function(end) - stream_function(start), end.y - start.y]));
    println!("they strayed by {strayed:.1e}");
    assert!(strayed < 5e-3 && pairs().filter(|(start, end)| start.distance(*end) > 0.2).count() > 400);
}

fn vortex(size: usize, set: &str) -> (Vortex<f32>, vkhip::hip::Buffer<f32>) {
    let slot_len = SCENE.slot_len(size, Precision::F32);
    with_setup(size, set, Precision::F32, |setup| Ok((Vortex::new(setup)?, setup.zeros(slot_len)?)))
}

#[track_caller]
fn assert_in_the_box(vortex: &Vortex<f32>) {
    for owner in [Owner::Flow, Owner::Pointer] {
        let tracers = vortex.stream.download(&vortex.ink.tracers.pool(owner).tracers).unwrap();
        assert!(tracers.iter().flat_map(|tracer| place(tracer).to_array()).all(|along| (0.0..=PI).contains(&along)));
    }
}

#[test]
fn the_plumes_go_on_at_a_steady_energy_and_their_tracers_stay_in_the_box() {
    let (mut vortex, slot) = vortex(if on_gpu() { 96 } else { 20 }, "flow=plumes dt=0.02 steps=1000");
    let energies = [(); 6].map(|()| {
        vortex.stir(Vec3::ZERO, Vec3::ONE, true).unwrap();
        vortex.compute((&slot).into(), 1).unwrap();
        assert_in_the_box(&vortex);
        let velocity = vortex.field().unwrap().unwrap();
        velocity.iter().map(|value| value * value).sum::<f32>() * 1.5 / velocity.len() as f32
    });
    assert!(energies.iter().all(|energy| (0.01..0.5).contains(energy)), "{energies:?}");
}

#[test]
fn the_shadow_in_the_slot_is_a_running_sum_of_all_the_ink() {
    let (mut vortex, slot) = vortex(24, "flow=rings");
    vortex.compute((&slot).into(), 2).unwrap();
    let (grid, slot) = (shadow::grid(24), vortex.stream.download(&slot).unwrap());
    let layers = Vec::from_iter(slot[..grid.size.pow(3)].chunks(grid.size.pow(2)));
    assert!(layers.windows(2).all(|pair| pair[0].iter().zip(pair[1]).all(|(above, below)| above <= below)));
    let opacity = |words: &[f32]| f64::from(words[1].to_bits() >> 16 & 0xff) / 255.0;
    let ink = slot[grid.plane_stride..grid.len()].chunks(2).map(opacity).sum::<f64>() / grid.points as f64;
    let on_the_floor =
        layers[grid.size - 1].iter().map(|&depth| f64::from(depth)).sum::<f64>() / grid.size.pow(2) as f64;
    assert!(ink > 0.8 && (on_the_floor / ink - 1.0).abs() < 1e-4, "{on_the_floor} for {ink}");
}

#[test]
fn ink_that_is_not_drawn_is_not_carried_and_changes_no_other_flow() {
    let [with_ink, without] = ["ink", "vortices"].map(|view| {
        let (mut vortex, slot) = vortex(16, &format!("flow=storm view={view}"));
        vortex.compute((&slot).into(), 20).unwrap();
        (vortex.ink.tracers.is_empty(), vortex.field().unwrap())
    });
    assert!(!with_ink.0 && without.0 && with_ink.1 == without.1);
}

#[test]
fn a_flow_that_diverges_stops_says_so_and_can_begin_again() {
    // A negative viscosity is past what `--set` takes.
    let (mut vortex, slot) = vortex(16, "flow=plumes");
    let sound = vortex.settings.clone();
    vortex.settings.set(&VISCOSITY, -20.0);
    vortex.compute((&slot).into(), 30).unwrap();
    assert!(vortex.verify().unwrap_err().cause().contains("diverged"));
    assert_in_the_box(&vortex);
    vortex.tune(&sound).and_then(|()| vortex.replay()).and_then(|()| vortex.compute((&slot).into(), 3)).unwrap();
    vortex.verify().unwrap();
}
