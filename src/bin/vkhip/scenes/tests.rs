//! What `--dump` cannot show. With `scripts/test --gpu` these run on a GPU.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};
use vkhip::hip::{self, Backend, Buffer, Stream};

use super::*;
use crate::draw::{Grid, Ray};
use crate::files::Start;

pub(super) fn on_gpu() -> bool {
    std::env::var_os("VKHIP_TEST_GPU").is_some()
}

/// A simulation with a slot to itself, and no Vulkan.
struct Bench {
    simulation: Box<dyn Simulation>,
    slot: Buffer<f32>,
    stream: Stream,
    grid: Grid,
    operations: Operations,
}

pub(super) fn stream() -> Stream {
    let backends: &[_] = if on_gpu() { &[Backend::Amd, Backend::Nvidia] } else { &[Backend::Cpu] };
    let info = backends.iter().flat_map(|backend| backend.devices()).flatten().next().expect("there is a GPU");
    Stream::new(&hip::Device::open(&info).unwrap()).unwrap()
}

impl Bench {
    fn new(scene: &Scene, size: usize, precision: Precision, settings: &Settings, start: Option<&Start>) -> Self {
        Self::with_gain(1.0, scene, size, precision, settings, start)
    }

    /// Every product is `gain` times what it should be.
    fn with_gain(
        gain: f32,
        scene: &Scene,
        size: usize,
        precision: Precision,
        settings: &Settings,
        start: Option<&Start>,
    ) -> Self {
        let (stream, grid) = (&stream(), (scene.grid)(size, precision));
        let matmuls = &Matmuls::new(stream, precision, None, gain);
        let setup = Setup {
            stream,
            matmuls,
            must_multiply: true,
            size,
            plane_stride: grid.plane_stride,
            settings,
            seed: 0,
            start,
        };
        Self {
            simulation: (scene.start)(&setup).unwrap(),
            slot: setup.zeros(scene.slot_len(size, precision)).unwrap(),
            stream: stream.clone(),
            grid,
            operations: matmuls.operations.clone(),
        }
    }

    fn advance(&mut self, frames: usize) {
        self.simulation.compute((&self.slot).into(), frames).unwrap();
    }

    fn planes(&mut self, frames: usize) -> Vec<f32> {
        self.advance(frames);
        self.stream.download(&self.slot).unwrap()
    }
}

#[test]
fn a_fluid_that_diverges_says_so() {
    let mut bench = Bench::with_gain(2.0, &fluid::SCENE, 32, Precision::F32, &Settings::default(), None);
    bench.advance(200);
    assert!(bench.simulation.verify().unwrap_err().to_string().contains("the fluid diverged"));
}

#[test]
fn ripples_other_two_planes_are_the_slopes_of_the_first() {
    let (size, kx, ky) = (21, 3.0 * PI, 7.0 * PI);
    let start = Start::from_fn(size, |x, y| [(f64::from(kx) * x).cos() * (f64::from(ky) * y).cos(), 0.0]);
    let mut bench = Bench::new(&ripple::SCENE, size, Precision::F32, &Settings::default(), Some(&start));
    let planes = bench.planes(0);
    for cell in 0..size * size {
        let [x, y] = [cell % size, cell / size].map(|index| (index as f32 + 0.5) / size as f32);
        let slopes = [-kx * (kx * x).sin() * (ky * y).cos(), -ky * (kx * x).cos() * (ky * y).sin()];
        for (plane, slope) in (1..).zip(slopes) {
            assert!((planes[plane * bench.grid.plane_stride + cell] * PI * size as f32 - slope).abs() < 1e-3);
        }
    }
}

#[test]
fn leaving_out_the_modes_that_rain_cannot_reach_changes_nothing() {
    let settings = Settings::parse(ripple::SCENE.parameters, ["rain=0"]).unwrap();
    let [few, all] = [None, Some(Start::from_fn(300, |_, _| [0.0; 2]))].map(|start| {
        let mut bench = Bench::new(&ripple::SCENE, 300, Precision::F32, &settings, start.as_ref());
        bench.simulation.tune(&Settings::parse(ripple::SCENE.parameters, ["rain=1000"]).unwrap()).unwrap();
        bench.planes(10)
    });
    assert!(worst(few.iter().zip(&all).map(|(a, b)| f64::from(a - b))) < 1e-5 * worst(all.iter().map(|&a| a.into())));
}

#[test]
fn leaving_out_the_modes_that_have_died_changes_nothing() {
    let start = Start::from_fn(451, |x, y| [(9.0 * x + 5.0 * y).sin() + (900.0 * x).cos(), 0.0]);
    let settings = Settings::parse(ripple::SCENE.parameters, ["rain=0", "dt=0.5"]).unwrap();
    let mut bench = Bench::new(&ripple::SCENE, 451, Precision::F32, &settings, Some(&start));
    let Start::Field { real, .. } = &start else { unreachable!() };
    assert!(worst(bench.planes(0).iter().zip(real).map(|(a, b)| f64::from(a - b))) < 1e-4, "it starts with them all");
    // Dead modes are dropped before a frame, so `after` is the same moment as `before`, with only the modes that are left.
    for seconds in [0.5, 1.0, 1.5, 2.0, 2.5] {
        let (before, after) = (bench.planes(1), bench.planes(0));
        let difference = worst(before.iter().zip(&after).map(|(a, b)| f64::from(a - b)));
        assert!(difference < 1e-6 && worst(after.iter().map(|&a| a.into())) > 0.1, "{difference} at {seconds} s");
    }
}

/// From a slot's second frame on, a step is a graph, unless the slot is forgotten each time.
#[test]
fn a_graph_gives_what_its_calls_give_through_touches_and_changes() {
    for (scene, set) in [(&ripple::SCENE, "gravity=50"), (&fluid::SCENE, "lid=2"), (&quantum::SCENE, "absorb=9")] {
        let [replayed, called] = [false, true].map(|forgets| {
            let mut bench = Bench::new(scene, 40, Precision::F16, &Settings::default(), None);
            for frame in 0..30 {
                let to = Vec2::new(0.3, frame as f32 / 30.0);
                match frame {
                    10..20 => bench.simulation.touch(Touch { from: None, to, shift: false }).unwrap(),
                    25 => bench.simulation.tune(&Settings::parse(scene.parameters, [set]).unwrap()).unwrap(),
                    _ => {}
                }
                if forgets {
                    bench.simulation.forget_slots();
                }
                bench.advance(1);
            }
            let last = bench.stream.download(&bench.slot).unwrap();
            assert!(bench.planes(0) == last, "{} filled its slot with another moment", scene.name);
            last
        });
        assert!(replayed == called, "{}", scene.name);
    }
}

#[test]
fn moving_a_slider_is_the_same_as_starting_with_its_value() {
    for (scene, set) in
        [(&ripple::SCENE, "gravity=50"), (&fluid::SCENE, "viscosity=0.01"), (&quantum::SCENE, "dt=3e-6 walls=none")]
    {
        let start = Start::from_fn(33, |x, y| [0.01 * (PI as f64 * x).sin() * (2.0 * PI as f64 * y).sin(), 0.0]);
        let changed = Settings::parse(scene.parameters, set.split(' ')).unwrap();
        let new = |settings| Bench::new(scene, 33, Precision::F32, settings, Some(&start));
        let (defaults, expected) = (Settings::default(), new(&changed).planes(9));
        let mut tuned = new(&defaults);
        tuned.simulation.tune(&changed).unwrap();
        assert!(tuned.planes(9) == expected && new(&defaults).planes(9) != expected, "{}", scene.name);
    }
}

#[test]
fn at_its_largest_size_each_short_precision_of_the_fluid_follows_f32() {
    // Sizes in the thousands are too much for a CPU.
    for &precision in &Precision::ALL[if on_gpu() { 1 } else { 3 }..] {
        let size = fluid::SCENE.largest[precision as usize];
        let psi = |precision| {
            Bench::new(&fluid::SCENE, size, precision, &Settings::default(), None).planes(40)[..size * size].to_vec()
        };
        let (short, exact) = (psi(precision), psi(Precision::F32));
        let error =
            worst(short.iter().zip(&exact).map(|(a, b)| f64::from(a - b))) / worst(exact.iter().map(|&a| a.into()));
        println!("fluid {size} in {precision}: {error:.1e}");
        assert!(error < 0.05, "{precision}");
    }
}

/// The pointer leaps about at every frame: for long in f16, which has the least range, and briefly in the rest.
#[test]
fn every_flat_scene_stays_finite_and_alive_under_violent_stirring() {
    for (scene, &precision) in ALL
        .iter()
        .filter(|scene| scene.oracle.is_some() && scene.gesture == Gesture::Brush)
        .flat_map(|scene| Precision::ALL.iter().map(move |x| (scene, x)))
    {
        let (size, frames) = (
            if on_gpu() { scene.largest[precision as usize].min(1024) } else { 16 },
            if precision != Precision::F16 {
                600
            } else if on_gpu() {
                600 * 60
            } else {
                600 * 6
            },
        );
        let (mut bench, mut random) =
            (Bench::new(scene, size, precision, &Settings::default(), None), fastrand::Rng::with_seed(1));
        let mut from = None;
        for frame in 1..=frames {
            let to = Vec2::new(random.f32(), random.f32());
            bench.simulation.touch(Touch { from: from.replace(to), to, shift: random.bool() }).unwrap();
            bench.advance(1);
            if frame % 600 == 0 {
                let field = &bench.planes(0)[..size * size];
                let peak = worst(field.iter().map(|&value| value.into()));
                assert!(
                    (1e-9..if scene.name == "quantum" { 100.0 } else { 5.0 }).contains(&peak),
                    "{} in {precision} reaches {peak} at frame {frame}",
                    scene.name
                );
            }
        }
    }
}

#[test]
fn every_parameter_stays_finite_at_both_ends_of_its_range() {
    // The vortex refuses the largest dt in its range, and has a test of its own.
    for scene in ALL.iter().filter(|scene| scene.name != VORTEX.name) {
        let varied: Vec<_> = scene.parameters.iter().filter(|parameter| parameter.key != "steps").collect();
        for (corner, precision) in (0..1 << varied.len()).zip(Precision::ALL.iter().cycle().skip(2).step_by(3)) {
            let mut settings = Settings::default();
            for (bit, parameter) in varied.iter().enumerate() {
                settings.set(
                    parameter,
                    if corner >> bit & 1 == 1 { *parameter.range.end() } else { *parameter.range.start() },
                );
            }
            if on_gpu() && corner % 16 != 15 {
                continue; // Each start compiles its kernels.
            }
            // A step of the ripple may have 10,000 drops.
            let frames = if scene.name == "ripple" { 2 } else { 20 };
            let planes = Bench::new(scene, 17, *precision, &settings, None).planes(frames);
            assert!(planes.iter().all(|value| value.is_finite()), "{} in {precision} with {settings:?}", scene.name);
        }
    }
}

#[test]
fn steps_give_the_same_field_however_they_are_grouped_into_frames() {
    for (scene, set) in [
        (&ripple::SCENE, "rain=8"),
        (&ripple::SCENE, "rain=1000"),
        (&fluid::SCENE, "lid=1"),
        (&quantum::SCENE, "dt=1e-4"),
    ] {
        let [one_frame, many] = [("steps=120", 1), ("steps=1", 120)].map(|(steps, frames)| {
            let settings = Settings::parse(scene.parameters, [set, steps]).unwrap();
            Bench::new(scene, 32, Precision::F32, &settings, None).planes(frames)
        });
        let difference = worst(one_frame.iter().zip(&many).map(|(a, b)| f64::from(a - b)));
        assert!(difference < 1e-6 * worst(many.iter().map(|&a| a.into())), "{} with {set}", scene.name);
    }
}

/// Much of the range is chaotic, where no two roundings agree for long. So each case is also run in f32 with its lid and
/// its step changed by as much as f16 rounds, and f16 may stray ten times as far as that does.
#[test]
fn wherever_the_fluid_is_left_in_f16_it_follows_f32_or_says_that_it_diverged() {
    let (mut random, mut wrong, mut held) = (fastrand::Rng::with_seed(16), Vec::new(), 0);
    let (size, cases) = if on_gpu() { (1024, 80) } else { (32, 20) };
    let defaults = Settings::default();
    for case in 0..cases {
        let mut between = |least: f64, most: f64| least * (most / least).powf(random.f64());
        let (viscosity, dt, lid) = match case {
            0 => (1.0, 1.0, 1.0),
            _ => (between(1e-6, 1.0), between(1e-3, 1.0), between(0.01, 10.0)),
        };
        // A thin fluid has no lid. Under one, the step is short enough to need few substeps.
        let reynolds = f64::max(lid, 1.0) / viscosity;
        let (lid, dt) = if reynolds > 19.0 * size as f64 { (0.0, dt) } else { (lid, dt.min(100.0 / reynolds)) };
        let (drag, stir) = (between(0.01, 10.0), between(0.1, 10.0));
        let set = |nudge: f64| {
            let (dt, lid) = (dt * nudge, lid * nudge);
            format!("viscosity={viscosity} dt={dt} lid={lid} drag={drag} stir={stir}")
        };
        let run = |precision, nudge| {
            let mut bench = Bench::new(&fluid::SCENE, size, precision, &defaults, None);
            bench.simulation.tune(&Settings::parse(fluid::SCENE.parameters, set(nudge).split(' ')).unwrap()).unwrap();
            let psi = bench.planes(200)[..size * size].to_vec();
            bench.simulation.verify().ok().map(|()| psi)
        };
        let settings = Settings::parse(fluid::SCENE.parameters, set(1.0).split(' ')).unwrap();
        let needs_f32 = (fluid::SCENE.needs_f32)(&settings, size);
        let exact = run(Precision::F32, 1.0);
        let short = if needs_f32 { exact.clone() } else { run(Precision::F16, 1.0) };
        let (Some(exact), Some(short)) = (&exact, &short) else {
            println!("{}: f32 held: {}, f16 held: {}", set(1.0), exact.is_some(), short.is_some());
            assert!(case > 0);
            continue;
        };
        let error = |psi: &[f32]| {
            worst(psi.iter().zip(exact).map(|(a, b)| f64::from(a - b))) / worst(exact.iter().map(|&a| a.into()))
        };
        held += usize::from(!needs_f32);
        let sensitivity = || run(Precision::F32, 0.9995).map_or(f64::INFINITY, |nudged| error(&nudged));
        if error(short) > 0.03 && error(short) > 10.0 * sensitivity() {
            wrong.push(format!("{}: off by {:.2}", set(1.0), error(short)));
        }
    }
    println!("{held} of {cases} cases held in f16");
    assert!(wrong.is_empty() && held > cases / 8, "{wrong:#?}");
}

fn vortex(size: usize, precision: Precision, set: &str) -> Bench {
    Bench::new(VORTEX, size, precision, &Settings::parse(VORTEX.parameters, set.split(' ')).unwrap(), None)
}

impl Bench {
    fn velocity(&self) -> Vec<f32> {
        self.simulation.field().unwrap().unwrap()
    }

    fn energy(&self) -> f64 {
        let velocity = self.velocity();
        velocity.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() * 1.5 / velocity.len() as f64
    }
}

#[test]
fn a_hundred_rings_with_no_viscosity_gain_no_energy_between_shots() {
    for &precision in Precision::ALL {
        let size = if on_gpu() { 97 } else { 19 };
        let mut bench = vortex(size, precision, "flow=rest viscosity=0 dt=0.05");
        let mut random = fastrand::Rng::with_seed(25);
        let mut point = || Vec3::from_array([(); 3].map(|()| random.f32()));
        for shot in 1..=100 {
            bench.simulation.shoot(Ray { origin: point(), direction: point() - 0.5 }).unwrap();
            let before = (shot % 20 == 0).then(|| bench.energy());
            bench.advance(2);
            assert!(before.is_none_or(|before| (0.5..1.002).contains(&(bench.energy() / before))), "{precision}");
        }
    }
}

#[test]
fn the_vortex_stays_finite_at_both_ends_of_its_damping() {
    for set in
        ["viscosity=0 filter=0", "viscosity=1000 filter=0", "viscosity=0 filter=1000", "viscosity=1000 filter=1000"]
    {
        let mut bench = vortex(17, Precision::F16, &format!("flow=storm dt=0.3 {set}"));
        let before = bench.energy();
        bench.advance(20);
        assert!(bench.energy() < 1.01 * before && bench.simulation.verify().is_ok(), "{set}");
    }
}

#[test]
fn a_ring_goes_along_the_ray_and_a_ray_that_misses_fires_none() {
    let (size, mut bench) = (32, vortex(32, Precision::F32, "flow=rest dt=0.5"));
    bench.simulation.shoot(Ray { origin: Vec3::new(0.3, 3.0, 0.7), direction: Vec3::Y }).unwrap();
    assert_eq!(bench.energy(), 0.0);
    bench.simulation.shoot(Ray { origin: Vec3::new(0.3, 3.0, 0.7), direction: Vec3::NEG_Y }).unwrap();
    // The fluid is fastest in the vortex ring's eye.
    let eye = |bench: &Bench| {
        let v = &bench.velocity()[size * size * size..2 * size * size * size];
        let cell = (0..v.len()).min_by(|&a, &b| v[a].total_cmp(&v[b])).unwrap();
        Vec3::from_array([1, size, size * size].map(|stride| ((cell / stride % size) as f32 + 0.5) / size as f32))
    };
    let first = eye(&bench);
    bench.advance(3);
    let moved = eye(&bench) - first;
    assert!(first.distance(Vec3::new(0.3, 0.84, 0.7)) < 0.06, "{first}");
    assert!(moved.y < -0.12 && moved.x.abs() < 0.07 && moved.z.abs() < 0.07, "{moved}");
}

/// The limits are shares of the published peak. A CPU goes as far as its size resolves the flow.
#[test]
fn the_chart_of_taylor_and_greens_enstrophy_lies_on_the_published_curve() {
    let (size, frames, limit) = if on_gpu() { (256, 199, 5e-3) } else { (48, 30, 1e-4) };
    let mut bench = vortex(size, Precision::F16, "flow=taylor-green viscosity=1/1600 filter=0 dt=0.1");
    bench.advance(frames);
    let Chart { measured, published, .. } = bench.simulation.chart().unwrap();
    assert_eq!(measured.len(), frames + 1);
    assert!(measured.iter().zip(published).all(|(ours, theirs)| (ours[0] - theirs[0]).abs() < 1e-9));
    let error = worst(measured.iter().zip(published).map(|(ours, theirs)| ours[1] - theirs[1]));
    let error = error / worst(published.iter().map(|point| point[1]));
    println!("size {size}: the enstrophy is within {error:.1e} of its peak");
    assert!(error < limit);
}

#[test]
fn every_step_counts_its_operations_whether_it_is_called_or_replayed() {
    let mut bench = Bench::new(&quantum::SCENE, 32, Precision::F32, &Settings::default(), None);
    for frames in 1..=4 {
        bench.advance(1);
        // Four products of 32 × 16 × 32, and two of 32 × 32 × 32.
        assert_eq!(bench.operations.get(), f64::from(frames * 2 * 4 * 32 * 32 * 32));
    }
}
