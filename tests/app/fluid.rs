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
fn a_long_viscous_step_holds_by_default_and_a_run_that_diverges_fails_and_dumps_nothing() {
    let folder = Folder::new();
    let size = if crate::support::on_gpu() { 1024 } else { 48 };
    let psi =
        folder.dump(&format!("--scene fluid --size {size} --set viscosity=1 --set dt=1 --set lid=1 --set steps=200"));
    assert!(psi.iter().all(|value| value.abs() < 0.15) && psi.iter().any(|value| value.abs() > 0.05));
    let slow =
        folder.dump("--scene fluid --size 48 --set viscosity=1 --set dt=1 --set lid=10 --set stir=0 --set steps=200");
    assert!((8.0..10.0).contains(&top_speed(&slow)), "a viscous fluid sticks to its lid");

    let wild = "--size 64 --set viscosity=0.01 --set drag=0 --set clamp=0 --set dt=0.2 --set lid=10 --set steps=4000";
    let mut command = folder.command(&format!("render --scene fluid --resolution 8x8 --dump wild.npy {wild}"));
    let ended = crate::support::start(&mut command).end();
    assert!(ended.status == Some(1) && ended.stderr.contains("the fluid diverged"), "{ended:?}");
    assert!(!folder.path("wild.npy").exists());
}

/// The highest speed at a node that is not on a wall.
fn top_speed(psi: &[f32]) -> f32 {
    let size = psi.len().isqrt();
    let inner = (1..size - 1).flat_map(|y| (1..size - 1).map(move |x| y * size + x));
    let speeds = inner.map(|i| (psi[i + 1] - psi[i - 1]).hypot(psi[i + size] - psi[i - size]));
    speeds.fold(0.0, f32::max) * (size - 1) as f32 / 2.0
}

/// Runs 10,000 steps, and gives the top speed at the end over that of the lid or the brush.
fn outruns_its_drive_by(size: usize, seed: usize, [viscosity, drag, lid, dt, clamp, stir]: [f64; 6]) -> f64 {
    let set = format!("viscosity={viscosity} drag={drag} lid={lid} dt={dt} clamp={clamp} stir={stir} steps=10000");
    let arguments = format!("--scene fluid --size {size} --seed {seed} --set {}", set.replace(' ', " --set "));
    // The brush's path is at most 1.53 long for each unit of its phase.
    let ratio = f64::from(top_speed(&Folder::new().dump(&arguments))) / lid.abs().max(1.53 * stir).max(1e-9);
    println!("{ratio:.2} for {arguments}");
    ratio
}

/// Each has diverged, by a cause of its own: the walls' sheets, the one-sided cubic, and a long step.
#[test]
fn the_hardest_corners_of_the_sliders_are_no_faster_than_what_drives_them() {
    for (size, settings) in [
        (48, [1e-6, 0.0, -2.0, 0.03, 1.0, 3.0]),
        (16, [1.33e-6, 0.0, 2.0, 0.00238, 0.0, 2.18]),
        (96, [5e-5, 0.0, 2.0, 0.03, 0.0, 0.0]),
    ] {
        assert!(outruns_its_drive_by(size, 1, settings) < 1.5);
    }
}

/// Only a fine grid carries the small, strong vortices that such a lid sheds.
#[test]
#[ignore = "needs a GPU"]
fn a_fast_lid_over_a_thin_fluid_on_a_fine_grid_is_not_outrun() {
    let mut cases = vec![
        (1024, [1e-6, 0.0, 2.0, 0.0012, 1.0, 1.0]),
        (1024, [2e-5, 0.0, 2.0, 0.0025, 1.0, 0.0]),
        (1024, [2e-4, 0.0, 2.0, 0.004, 1.0, 0.0]),
        (2048, [4.4e-6, 0.0, 2.0, 0.0024, 1.0, 2.3]),
    ];
    for lid in [0.1, 0.5, 1.0, 2.0] {
        cases.extend([0.0012, 0.003, 0.008, 0.03].map(|dt| (1024, [1e-6, 0.0, lid, dt, 1.0, 0.0])));
    }
    none_outruns_its_drive(cases.into_iter().map(|(size, settings)| (size, 35, settings)).collect());
    // The worst that is known: a slow lid and a slow brush together, with no drag, for fifty seconds.
    assert!(outruns_its_drive_by(1024, 35, [1e-6, 0.0, 0.5, 0.005, 1.0, 0.3]) < 2.5);
}

#[test]
fn in_a_sweep_of_the_sliders_no_run_fails_or_is_much_faster_than_what_drives_it() {
    let (sizes, runs): (&[_], _) = if on_gpu() { (&[64, 128, 256, 512, 1024, 2048], 120) } else { (&[16, 33], 4) };
    let mut random = fastrand::Rng::with_seed(23);
    // The ends of a slider are where trouble is, so half of the draws land there.
    let mut along = || (2.0 * random.f64() - 0.5).clamp(0.0, 1.0);
    let cases = Vec::from_iter((0..runs).map(|run| {
        let (viscosity, dt) = (1e-6 * 1e4f64.powf(along()), 5e-4 * 60f64.powf(along().sqrt()));
        let (drag, lid, clamp, stir) = (3.0 * along().powi(4), 4.0 * along() - 2.0, along().round(), 3.0 * along());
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
