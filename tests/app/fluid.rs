//! The fluid against published tables and a closed form.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::support::{Folder, error, npy, on_gpu};

const CAVITY: &str = "--scene fluid --set lid=1 --set drag=0 --set stir=0 --set clamp=0";

/// The velocity on a centreline of an even grid, which runs between two rows of nodes: u at height `at`, or v along it.
fn centreline(psi: &[f32], is_u: bool, at: f64) -> f64 {
    let size = psi.len().isqrt();
    let node =
        |along: usize, across: usize| f64::from(psi[if is_u { along * size + across } else { across * size + along }]);
    let slope = |i: usize| [size / 2 - 1, size / 2].iter().map(|&j| node(i + 1, j) - node(i - 1, j)).sum::<f64>() / 4.0;
    let position = at * (size - 1) as f64;
    let (i, t) = (position as usize, position.fract());
    ((1.0 - t) * slope(i) + t * slope(i + 1)) * (size - 1) as f64 * if is_u { 1.0 } else { -1.0 }
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.starts_with('#')).skip(1).map(|line| line.split(',').collect())
}

#[test]
fn the_cavity_at_re_100_matches_ghia_and_f16_agrees_with_f32() {
    let folder = Folder::new();
    let run = |precision| {
        folder.dump(&format!("{CAVITY} --size 128 --set viscosity=0.01 --set dt=2/127 --set steps=127 --frames 10 --precision {precision}"))
    };
    let psi = run("f32");
    let table = rows(include_str!("../../assets/data/ghia1982.csv"))
        .map(|row| row.iter().map(|cell| cell.parse().unwrap()).collect());
    let inner: Vec<Vec<f64>> = table.skip(1).take(15).collect();
    for row in &inner {
        let errors = [centreline(&psi, true, row[0]) - row[1], centreline(&psi, false, row[3]) - row[4]];
        assert!(errors.iter().all(|error| error.abs() < 0.015), "{errors:?} at {row:?}");
    }
    assert!(inner.len() == 15 && (psi.iter().copied().fold(0.0, f32::min) + 0.104).abs() < 5e-4);
    assert!(error(&run("f16"), &psi.iter().map(|&value| value.into()).collect::<Vec<_>>()) < 1e-4);
}

#[test]
#[ignore = "needs a GPU"]
fn the_cavity_at_re_1000_matches_botella_and_peyret() {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    for precision in ["f32", "f16"] {
        let arguments = "--size 512 --set viscosity=0.001 --set dt=1/511 --set steps=511 --frames 60";
        let psi = Folder::new().dump(&format!("{CAVITY} {arguments} --precision {precision}"));
        let table = rows(include_str!("../../assets/data/botella1998.csv")).filter(|row| row[0].len() == 1);
        let errors = table.map(|row| {
            let at = row[if row[0] == "u" { 2 } else { 1 }].parse().unwrap();
            (centreline(&psi, row[0] == "u", at) - row[3].parse::<f64>().unwrap()).abs()
        });
        assert_eq!(errors.filter(|&error| error < 0.003).count(), 30, "{precision}");
    }
}

/// Between walls that are free of stress, one sine mode keeps its shape, and decays at the rate ν k².
#[test]
fn past_a_reynolds_number_of_20_n_the_walls_slip_and_one_mode_decays_as_the_closed_form_has_it() {
    let (folder, size) = (Folder::new(), 64);
    let mode = |amplitude: f64| -> Vec<f64> {
        let sine = |waves: f64, node: usize| (waves * PI * node as f64 / 63.0).sin();
        (0..size * size).map(|node| amplitude * sine(2.0, node % size) * sine(1.0, node / size)).collect()
    };
    folder.write("in.npy", npy("<f8", false, "64, 64", mode(0.05).into_iter().flat_map(f64::to_le_bytes)));
    let after_4_seconds = |viscosity: f64| {
        let settings = format!("--set stir=0 --set drag=0 --set viscosity={viscosity} --set steps=480");
        let said =
            folder.run(&format!("render --scene fluid --load in.npy --resolution 8x8 --dump out.npy {settings}"));
        let expected = mode(0.05 * (-viscosity * 5.0 * PI * PI * 4.0).exp());
        (error(&folder.field("out.npy"), &expected), said.stderr)
    };
    for viscosity in [0.0, 2e-5, 1.0 / 1281.0] {
        let (error, said) = after_4_seconds(viscosity);
        assert!(error < 3e-3 && said.contains("the walls slip"), "{error} at {viscosity}: {said}");
    }
    let (error, said) = after_4_seconds(1.0 / 1280.0);
    assert!(error > 0.2 && said.contains("the walls stick"), "{error}: {said}");
}

#[test]
fn a_lid_raises_the_default_viscosity_until_the_walls_stick_and_refuses_a_thinner_one() {
    let folder = Folder::new();
    for (size, lid, viscosity) in [(32, 1, "1/640"), (32, -2, "2/640"), (256, 1, "1/5000")] {
        let run = format!("--scene fluid --size {size} --set lid={lid} --set steps=9");
        assert!(folder.dump(&run) == folder.dump(&format!("{run} --set viscosity={viscosity}")), "{run}");
    }
    let mut thin = folder.command("render --scene fluid --size 32 --set viscosity=1/641 --set lid=0.1");
    crate::support::start(&mut thin).end().refused(2, "under a moving lid", "from 0.0015625 to 1, or a larger --size");
}

#[test]
fn above_a_reynolds_number_of_5000_a_step_is_cut_into_substeps() {
    let folder = Folder::new();
    let run = |step| folder.dump(&format!("{CAVITY} --size 512 --set viscosity=1/10000 --precision f32 {step}"));
    assert!(run("--set steps=2") == run("--set steps=4 --set dt=1/240"));
}

/// Far from the walls, a round vortex only spreads: ψ stays a Gaussian, whose variance grows by 2 ν t.
#[test]
fn a_loaded_vortex_spreads_as_the_closed_form_has_it() {
    let (folder, size) = (Folder::new(), 101);
    let vortex = |variance: f64| -> Vec<f64> {
        let away =
            |cell: usize| ((cell % size) as f64 / 100.0 - 0.45).powi(2) + ((cell / size) as f64 / 100.0 - 0.55).powi(2);
        (0..size * size).map(|cell| 1e-4 / (2.0 * PI * variance) * (-away(cell) / (2.0 * variance)).exp()).collect()
    };
    folder.write("in.npy", npy("<f8", false, "101, 101", vortex(0.0036).into_iter().flat_map(f64::to_le_bytes)));
    for precision in ["f32", "tf32", "f16", "bf16"] {
        let settings = "--set stir=0 --set drag=0 --set clamp=0 --set viscosity=0.001 --set steps=120";
        let got = folder.dump(&format!("--scene fluid --load in.npy {settings} --precision {precision}"));
        assert!(error(&got, &vortex(0.0036 + 0.002)) < 0.01, "{precision}: {}", error(&got, &vortex(0.0056)));
    }
}

#[test]
fn it_moves_from_the_first_frame_follows_the_seed_and_rests_without_stirring() {
    let folder = Folder::new();
    let psi = |arguments| folder.dump(&format!("--scene fluid --size 32 {arguments}"));
    assert!(psi("--frames 1").iter().any(|&value| value != 0.0));
    assert!(psi("--frames 9") == psi("--frames 3 --set steps=3") && psi("--frames 9") != psi("--frames 9 --seed 2"));
    assert_eq!(psi("--frames 9 --set stir=0"), [0.0; 1024]);
}

#[test]
fn a_loaded_picture_is_the_dye_and_stays_upright() {
    let folder = Folder::new();
    let quarters = image::RgbImage::from_fn(60, 40, |x, y| {
        [255 * u8::from(x < 30 && y < 20), 0, 255 * u8::from(x >= 30 && y >= 20)].into()
    });
    quarters.save(folder.path("in.png")).unwrap();
    folder.run("render --scene fluid --size 32 --load in.png --set stir=0 --resolution 100x100");
    let picture = folder.picture("vkhip.png");
    let strong = |x, y| picture[(x, y)].0.map(|channel| channel > 150);
    assert_eq!(
        [strong(25, 25), strong(75, 75), strong(25, 75)],
        [[true, false, false], [false, false, true], [false; 3]]
    );
}

#[test]
fn a_long_viscous_step_holds_by_default() {
    let folder = Folder::new();
    let size = if crate::support::on_gpu() { 1024 } else { 48 };
    let psi =
        folder.dump(&format!("--scene fluid --size {size} --set viscosity=1 --set dt=1 --set lid=1 --set steps=200"));
    assert!(psi.iter().all(|value| value.abs() < 0.15) && psi.iter().any(|value| value.abs() > 0.05));
    let slow =
        folder.dump("--scene fluid --size 48 --set viscosity=1 --set dt=1 --set lid=10 --set stir=0 --set steps=200");
    assert!((8.0..10.0).contains(&top_speed(&slow)), "a viscous fluid sticks to its lid");
}

/// The highest speed at a node that is not on a wall.
fn top_speed(psi: &[f32]) -> f32 {
    let size = psi.len().isqrt();
    let inner = (1..size - 1).flat_map(|y| (1..size - 1).map(move |x| y * size + x));
    let speeds = inner.map(|i| (psi[i + 1] - psi[i - 1]).hypot(psi[i + size] - psi[i - size]));
    speeds.fold(0.0, f32::max) * (size - 1) as f32 / 2.0
}

/// Runs for about 10,000 substeps, and gives the top speed at the end over that of the lid or the brush.
fn outruns_its_drive_by(size: usize, seed: usize, [viscosity, drag, lid, dt, clamp, stir]: [f64; 6]) -> f64 {
    // Under a lid, the slider ends where the walls would slip.
    let speed = lid.abs().max(1.0);
    let least_to_stick = speed / (20 * size) as f64;
    let viscosity = if lid == 0.0 { viscosity } else { viscosity.max(least_to_stick) };
    let substeps = dt * 120.0 * speed / viscosity / 5000.0 * speed.max(stir);
    let steps = (10_000.0 / if viscosity >= least_to_stick { substeps.max(1.0) } else { 1.0 }).ceil();

    let set = format!("viscosity={viscosity} drag={drag} lid={lid} dt={dt} clamp={clamp} stir={stir} steps={steps}");
    let arguments = format!("--scene fluid --size {size} --seed {seed} --set {}", set.replace(' ', " --set "));
    // The brush's path is at most 1.53 long for each unit of its phase.
    let ratio = f64::from(top_speed(&Folder::new().dump(&arguments))) / lid.abs().max(1.53 * stir).max(1e-9);
    println!("{ratio:.2} for {arguments}");
    ratio
}

/// Without the scheme's measures, each of these diverges or outruns a slow brush.
#[test]
fn the_hardest_corners_of_the_sliders_are_no_faster_than_what_drives_them() {
    none_outruns_its_drive(vec![
        (48, 1, [1e-6, 0.0, -2.0, 0.03, 1.0, 3.0]),
        (16, 1, [1.33e-6, 0.0, 2.0, 0.00238, 0.0, 2.18]),
        (96, 1, [5e-5, 0.0, 2.0, 0.03, 0.0, 0.0]),
        (96, 1, [1e-6, 0.0, 0.0, 0.03, 0.0, 0.3]),
    ]);
}

/// Only a fine grid carries the small, strong vortices that a lid or a brush sheds in a thin fluid.
#[test]
#[ignore = "needs a GPU"]
fn a_thin_fluid_on_a_fine_grid_does_not_outrun_its_drive() {
    let mut cases = vec![(1024, 35, [1e-6, 0.0, 0.5, 0.005, 1.0, 0.3]), (2048, 35, [1e-6, 0.0, 2.0, 0.0024, 1.0, 2.3])];
    for dt in [0.003, 0.03] {
        cases.extend([0.1, 1.0, 2.0].map(|lid| (1024, 35, [1e-6, 0.0, lid, dt, 1.0, 0.0])));
        cases.extend([0.05, 0.3, 1.0, 3.0].map(|stir| (1024, 35, [1e-6, 0.0, 0.0, dt, 0.0, stir])));
        cases.push((1024, 35, [4.9e-5, 0.0, 0.0, dt, 0.0, 3.0]));
    }
    none_outruns_its_drive(cases);
}

#[test]
fn in_a_sweep_of_the_sliders_no_run_fails_or_is_much_faster_than_what_drives_it() {
    let (sizes, runs): (&[_], _) = if on_gpu() { (&[64, 128, 256, 512, 1024], 40) } else { (&[16, 33, 64], 6) };
    let mut random = fastrand::Rng::with_seed(23);
    // The ends of a slider are where trouble is, so half of the draws land there.
    let mut along = || (2.0 * random.f64() - 0.5).clamp(0.0, 1.0);
    let cases = Vec::from_iter((0..runs).map(|run| {
        let (viscosity, dt) = (1e-6 * 1e4f64.powf(along()), 5e-4 * 60f64.powf(along().sqrt()));
        let (drag, lid, clamp, stir) = (3.0 * along().powi(4), 4.0 * along() - 2.0, along().round(), 3.0 * along());
        // Only with no lid can the walls slip.
        let lid = if run % 2 == 0 { lid } else { 0.0 };
        (sizes[run % sizes.len()], run, [viscosity, drag, lid, dt, clamp, stir])
    }));
    none_outruns_its_drive(cases);
}

fn none_outruns_its_drive(cases: Vec<(usize, usize, [f64; 6])>) {
    // A few at a time hide each other's start-up. More would only share the GPU.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let run = |(size, seed, settings)| outruns_its_drive_by(size, seed, settings);
    let ratios: Vec<_> = pool.install(|| cases.into_par_iter().map(run).collect());
    assert!(ratios.iter().all(|&ratio| ratio < 1.5), "{ratios:.2?}");
}
