//! The water against closed forms, and what its picture shows.

use std::f64::consts::PI;

use crate::support::{Folder, backend, centre, error, on_gpu};

const RADIUS: f64 = 0.012;
/// Off the middle and off the diagonal, so that a flipped or transposed field fails.
const HUMP: [f64; 2] = [0.48, 0.53];

fn distance(x: f64, y: f64) -> f64 {
    (x - HUMP[0]).hypot(y - HUMP[1])
}

fn omega(k: f64, depth: f64) -> f64 {
    ((9.81 * k + 7.3e-5 * k.powi(3)) * (k * depth).tanh()).sqrt()
}

/// The Cauchy–Poisson integral for a unit Gaussian hump, at depth 0.02 after 0.4 s, on a grid of `size`.
fn cauchy_poisson(size: usize) -> Vec<f64> {
    const STEP: f64 = 1.0 / 4000.0;
    static PROFILE: std::sync::LazyLock<Vec<f64>> = std::sync::LazyLock::new(|| {
        // Simpson's rule up to k r = 8. The integrand is zero at both ends.
        let (nodes, t) = (6000, 0.4);
        let dk = 8.0 / RADIUS / f64::from(nodes);
        let spectrum = |k: f64| {
            k * RADIUS * RADIUS * (-k * k * (RADIUS * RADIUS / 2.0 + 2.0 * 2e-5 * t)).exp() * (omega(k, 0.02) * t).cos()
        };
        let terms: Vec<_> = (1..nodes)
            .map(|i| (f64::from(i) * dk, f64::from(2 + 2 * (i % 2)) * dk / 3.0 * spectrum(f64::from(i) * dk)))
            .collect();
        (-1..3100).map(|i| terms.iter().map(|(k, weight)| weight * libm::j0(k * f64::from(i) * STEP)).sum()).collect()
    });
    let cubic = |rho: f64| {
        let (p, t) = (&PROFILE[(rho / STEP) as usize..], (rho / STEP).fract());
        (t - 1.0) * (t - 2.0) * (3.0 * (t + 1.0) * p[1] - t * p[0]) / 6.0
            + t * (t + 1.0) * ((t - 1.0) * p[3] - 3.0 * (t - 2.0) * p[2]) / 6.0
    };
    (0..size * size).map(|cell| cubic(distance(centre(cell % size, size), centre(cell / size, size)))).collect()
}

/// Writes the hump, `height` high, and gives the arguments that run it for 0.4 s.
pub fn hump(folder: &Folder, size: usize, height: f64) -> &'static str {
    folder.write_field("hump.npy", size, |x, y| height * (-0.5 * (distance(x, y) / RADIUS).powi(2)).exp());
    "--load hump.npy --set rain=0 --set depth=0.02"
}

#[track_caller]
pub fn assert_matches_the_integral(got: &[f32], height: f64, limit: f64, what: &str) {
    let size = got.len().isqrt();
    let error = error(got, &cauchy_poisson(size).iter().map(|value| value * height).collect::<Vec<_>>());
    println!("size {size}, {what}: {error:.1e}");
    assert!(error < limit, "size {size}, {what}: the error is {error:.1e}");
}

#[track_caller]
fn check(size: usize, height: f64, arguments: &str, limit: f64) {
    let folder = Folder::new();
    let got = folder.dump(&format!("{} {arguments}", hump(&folder, size, height)));
    assert_matches_the_integral(&got, height, limit, arguments);
}

#[test]
fn a_hump_spreads_as_the_cauchy_poisson_integral_has_it_in_f32() {
    for size in [256, 300, 333] {
        check(size, 1.0, "--precision f32 --frames 96", 1e-5);
    }
}

#[test]
fn short_precisions_stay_within_their_limits() {
    for (precision, limit) in [("f16", 1e-3), ("tf32", 4e-3), ("bf16", 8e-3)] {
        for size in [256, 301] {
            check(size, 1.0, &format!("--precision {precision} --frames 8 --set steps=12"), limit);
        }
    }
}

#[test]
fn f16_neither_overflows_nor_underflows_whatever_the_height() {
    for height in [1e-20, 1e-4, 1e6, 1e25] {
        check(256, height, "--precision f16 --set dt=0.4", 1e-3);
    }
}

#[test]
fn every_handoff_gives_the_same_water() {
    let syncs: &[_] =
        if backend() == "nvidia" { &["timeline", "binary", "bridge", "host"] } else { &["bridge", "host"] };
    for (sync, (memory, slots)) in
        syncs.iter().flat_map(|sync| [("shared", 1), ("shared", 5), ("staged", 2)].map(|way| (sync, way)))
    {
        check(
            200,
            1.0,
            &format!("--precision f32 --frames 8 --set steps=12 --sync {sync} --memory {memory} --slots {slots}"),
            1e-5,
        );
    }
}

#[test]
fn a_standing_wave_keeps_its_period_and_the_level_stays() {
    let (folder, k) = (Folder::new(), PI * 3f64.hypot(7.0));
    let wave = |x: f64, y: f64| 0.01 * (3.0 * PI * x).cos() * (7.0 * PI * y).cos();
    folder.write_field("wave.npy", 16, |x, y| 0.002 + wave(x, y));
    let got = folder.dump("--load wave.npy --precision f32 --set rain=0 --set dt=1/7 --frames 7");
    let factor = omega(k, 0.3).cos() * (-2.0 * 2e-5 * k * k).exp();
    let expected: Vec<_> =
        (0..256).map(|cell| 0.002 + factor * wave(centre(cell % 16, 16), centre(cell / 16, 16))).collect();
    assert!(error(&got, &expected) < 1e-5);
}

#[test]
fn rain_follows_the_seed_and_does_not_fill_the_pool() {
    let folder = Folder::new();
    let rain = |arguments| folder.dump(&format!("--size 64 --precision f32 {arguments}"));
    let water = rain("--seed 5 --frames 40");
    assert_eq!(water, rain("--seed 5 --frames 40"));
    assert_ne!(water, rain("--seed 6 --frames 40"));
    assert_ne!(water, rain("--seed 5 --frames 41"));
    assert!(water.iter().any(|height| height.abs() > 1e-3) && (water.iter().sum::<f32>() / 4096.0).abs() < 1e-8);
    assert_eq!(rain("--set rain=0 --frames 3"), [0.0; 4096]);
}

#[test]
fn the_picture_is_a_pool_whose_ripples_show_and_cast_caustics() {
    let folder = Folder::new();
    folder.run("render --size 256 --resolution 480x300 --set rain=0 --out still.png");
    folder.run("render --size 256 --resolution 480x300 --out rain.png");
    let (still, rain) = (folder.picture("still.png"), folder.picture("rain.png"));
    let ([red, _, blue], [deck_red, _, deck_blue]) = (still[(240, 150)].0, still[(40, 200)].0);
    assert!(blue > red + 60 && deck_red > deck_blue, "water is blue and the deck is brown");

    let water = || (190..300).flat_map(|x| (130..190).map(move |y| (x, y)));
    let brighter = water().filter(|&at| i32::from(rain[at][1]) > i32::from(still[at][1]) + 25).count();
    assert!((200..3000).contains(&brighter), "caustics brighten some of the floor: {brighter} pixels");
    assert!((0..60).all(|x| (0..300).all(|y| rain[(x, y)] == still[(x, y)])), "the deck does not ripple");
}

#[test]
fn the_start_up_line_names_the_device_the_library_the_memory_and_the_sync() {
    let line = Folder::new().run("render").stderr;
    let expected = match backend() {
        "nvidia" => ["in f16 on NVIDIA", "cuBLASLt", "shared memory, timeline sync"],
        "amd" => ["(amd)", "shared memory", " sync"],
        _ => [
            "gemm, shared memory, bridge sync",
            "grid lowered",
            "skipped timeline and binary (the CPU imports no semaphores)",
        ],
    };
    assert!(line.lines().count() == 1 && expected.iter().all(|words| line.contains(words)), "{line}");
}

#[test]
#[ignore = "needs a GPU"]
fn a_large_grid_matches_the_integral_through_the_library_and_the_builtin_kernel() {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    for engine in ["library", "builtin"] {
        check(2048, 1.0, &format!("--matmul {engine} --precision f32 --frames 96"), 1e-5);
        check(2048, 1.0, &format!("--matmul {engine} --precision f16 --frames 96"), 1e-3);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn ten_thousand_large_frames_end_without_an_error() {
    assert!(on_gpu(), "this test needs a GPU: run scripts/test --gpu");
    let folder = Folder::new();
    let ended = folder.run("render --size 2048 --resolution 1920x1080 --frames 10000 --dump end.npy");
    assert!(ended.text().contains("10000 frames"));
    assert_eq!(folder.picture("vkhip.png").dimensions(), (1920, 1080));
    let water = folder.field("end.npy");
    assert!(water.iter().all(|height| height.abs() < 0.1) && water.iter().any(|height| height.abs() > 1e-3));
}

#[test]
fn a_later_frame_which_draws_only_the_water_is_the_same_as_a_first() {
    let folder = Folder::new();
    let [later, first] = ["--frames 3", "--frames 1 --set steps=3"].map(|frames| {
        // No side is a whole number of tiles.
        folder.run(&format!("render --size 64 --set dt=0.1 --resolution 203x117 {frames}"));
        folder.picture("vkhip.png")
    });
    assert!(later.iter().zip(first.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    // A tile that was never drawn would be black.
    assert!((35..85).all(|y| (80..130).all(|x| later[(x, y)][2] > 20)));
}
