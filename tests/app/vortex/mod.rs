//! The vortex, through its files.

mod galerkin;
mod ink;

use std::f64::consts::PI;

use galerkin::{Field, Galerkin};

use crate::desktop::changed;
use crate::support::{Folder, centre, error, npy, on_gpu, start};

impl Folder {
    fn write_velocity(&self, name: &str, size: usize, values: impl IntoIterator<Item = f64>) {
        let shape = format!("3, {size}, {size}, {size}");
        self.write(name, npy("<f8", false, &shape, values.into_iter().flat_map(f64::to_le_bytes)));
    }

    fn velocity(&self, arguments: &str) -> Vec<f32> {
        self.dump(&format!("--scene vortex {arguments}"))
    }
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// Large eddies with no symmetry, and a little noise at every cell. It has divergence, and modes that are not kept.
fn any_flow(size: usize, method: &Galerkin) -> Field {
    let mut random = fastrand::Rng::with_seed(size as u64);
    let mut mode = |index| {
        let k2: f64 = method.wavenumbers(index).iter().map(|k| k * k).sum();
        (random.f64() - 0.5) * (-k2 / 12.0).exp()
    };
    let modes = [(); 3].map(|()| (0..method.modes.pow(3)).map(&mut mode).collect());
    let cells = method.at_cells(&modes, size, None);
    cells.map(|component| component.into_iter().map(|value| value + 0.05 * (random.f64() - 0.5)).collect())
}

#[test]
fn a_flow_with_no_symmetry_matches_another_method_in_f64() {
    let folder = Folder::new();
    for (size, modes, filter) in [(19, 8, 0.01), (25, 16, 0.0)] {
        let method = Galerkin { modes, viscosity: 0.01, filter };
        let flow = any_flow(size, &method);
        folder.write_velocity("in.npy", size, flow.concat());
        let first = method.project(&flow, size);
        let last = (0..60).fold(first.clone(), |u, _| method.step(&u, 0.005));
        let [first, last] = [first, last].map(|u| method.at_cells(&u, size, None).concat());

        let projected = folder.velocity("--load in.npy --set project=1 --set dt=0 --precision bf16");
        assert!(error(&projected, &first) < 2e-6 && error(&projected, &last) > 0.2);
        let steps = "--set dt=0.005 --set steps=60";
        let run = format!("--load in.npy --set project=1 --set viscosity=0.01 --set filter={filter} {steps}");
        let engines: &[_] = if on_gpu() { &["library", "builtin"] } else { &["library"] };
        for engine in engines {
            for (precision, limit) in [("f32", 3e-5), ("tf32", 2e-3), ("f16", 2e-3), ("bf16", 1.5e-2)] {
                let error = error(&folder.velocity(&format!("{run} --precision {precision} --matmul {engine}")), &last);
                println!("size {size}, {precision}, {engine}: {error:.1e}");
                assert!(error < limit);
            }
        }
    }
}

#[test]
fn in_f16_a_flow_of_any_speed_is_the_same_flow() {
    let (folder, method) = (Folder::new(), Galerkin { modes: 8, viscosity: 0.0, filter: 0.0 });
    let flow = any_flow(16, &method).concat();
    let [usual, slow, fast] = [1.0, 1e-6, 1e12].map(|speed| {
        folder.write_velocity("in.npy", 16, flow.iter().map(|value| value * speed));
        let set = format!("--set project=1 --set viscosity=0 --set filter=0 --set dt={}", 0.5 / speed);
        let velocity = folder.velocity(&format!("--load in.npy --precision f16 {set}"));
        velocity.into_iter().map(|value| value / speed as f32).collect::<Vec<_>>()
    });
    assert!(error(&slow, &widened(&usual)) < 3e-3 && error(&fast, &widened(&usual)) < 3e-3);
    let hopeless = "render --scene vortex --load in.npy --set project=1";
    let ended = start(&mut folder.command(hopeless)).end();
    assert!(ended.status == Some(1) && ended.stderr.contains("needs more than 10000 substeps"), "{ended:?}");
}

#[test]
fn the_dump_is_the_velocity_at_the_cells_and_loads_back_in_any_order() {
    let (folder, size) = (Folder::new(), 17);
    let at = |component: usize, [x, y, z]: [usize; 3]| {
        let [x, y, z] = [x, y, z].map(|cell| PI * centre(cell, size));
        [x.sin() * y.cos() * z.cos(), -x.cos() * y.sin() * z.cos(), 0.0][component]
    };
    let cell = |index: usize| [index % size, index / size % size, index / size / size % size];
    let expected: Vec<_> = (0..3 * size.pow(3)).map(|index| at(index / size.pow(3), cell(index))).collect();
    assert!(error(&folder.velocity("--size 17 --set flow=taylor-green --set dt=0 --precision f16"), &expected) < 1e-6);

    let by_columns = (0..3 * size.pow(3)).map(|index| (index % 3, cell(index / 3)));
    let bytes = by_columns.flat_map(|(component, [z, y, x])| (at(component, [x, y, z]) as f32).to_be_bytes());
    folder.write("in.npy", npy(">f4", true, "3, 17, 17, 17", bytes));
    assert!(error(&folder.velocity("--load in.npy --set dt=0"), &expected) < 1e-6);

    let components_last = (0..3 * size.pow(3)).flat_map(|index| at(index % 3, cell(index / 3)).to_le_bytes());
    folder.write("in.npy", npy("<f8", false, "17, 17, 17, 3", components_last));
    assert!(error(&folder.velocity("--load in.npy --set dt=0"), &expected) < 1e-6);
}

#[test]
fn a_field_that_is_no_flow_of_the_box_is_refused_with_its_loss_unless_that_is_accepted() {
    let (folder, size) = (Folder::new(), 16);
    // Taylor and Green's flow is one of the box, and the gradient of a pressure is at right angles to any.
    let write_with_a_gradient = |share_of_the_energy: f64| {
        let strength = (share_of_the_energy / (1.0 - share_of_the_energy) / 2.0).sqrt();
        let values = (0..3 * 4096).map(|index| {
            let [x, y, z] = [1, 16, 256].map(|stride| PI * centre(index / stride % size, size));
            [x.sin() * y.cos() * z.cos() + strength * x.sin(), -x.cos() * y.sin() * z.cos(), 0.0][index / 4096]
        });
        folder.write_velocity("in.npy", size, values);
    };
    write_with_a_gradient(0.045);
    let flow = folder.velocity("--load in.npy --set dt=0");
    write_with_a_gradient(0.055);
    let ended = start(&mut folder.command("render --scene vortex --load in.npy")).end();
    for cure in ["order", "periodic", "divergence", "--set project=1"] {
        ended.refused(1, "loses 5.5% of its energy", cure);
    }
    assert!(error(&folder.velocity("--load in.npy --set dt=0 --set project=1"), &widened(&flow)) < 1e-5);
}

#[test]
fn a_run_follows_its_seed_and_a_long_step_is_cut_as_short_as_it_needs() {
    let folder = Folder::new();
    let run = |arguments| folder.velocity(&format!("--size 24 --precision f32 --set flow=rings {arguments}"));
    let short_steps = run("--set dt=0.02 --set steps=100");
    assert!(short_steps == run("--set dt=0.02 --set steps=100 --slots 1 --sync host"));
    assert!(error(&run("--set dt=0.02 --frames 100"), &widened(&short_steps)) < 1e-4);
    let long_step = run("--set dt=2");
    assert!(error(&long_step, &widened(&short_steps)) < 1e-2);
    assert!(error(&run("--set dt=2 --seed 2"), &widened(&long_step)) > 1e-3);
}

#[test]
fn nothing_is_added_to_a_loaded_field_or_to_a_flow_that_was_named() {
    let folder = Folder::new();
    folder.write_velocity("still.npy", 16, vec![0.0; 3 * 4096]);
    for from in ["--load still.npy", "--size 16 --set flow=rest"] {
        assert!(folder.velocity(&format!("{from} --set dt=4 --frames 9")).iter().all(|&value| value == 0.0));
    }
}

#[test]
fn the_tour_goes_through_its_flows_and_no_picture_is_empty() {
    let folder = Folder::new();
    folder.run(
        "render --scene vortex --size 24 --set dt=0.25 --frames 185 --resolution 60x60 --out %d.png --dump %d.npy",
    );
    let energy = |frame: usize| folder.field(&format!("{frame}.npy")).iter().map(|value| value * value).sum::<f32>();
    // After the plumes it jumps where one flow gives way to the next, and the seventh is the first again.
    assert_eq!((50..=180).filter(|&frame| (energy(frame) / energy(frame - 1) - 1.0).abs() > 0.15).count(), 6);
    // Ink fades out and in at each change.
    let is_beside_a_change = |frame: usize| {
        (frame.max(1)..185.min(frame + 3)).any(|next| (energy(next) / energy(next - 1) - 1.0).abs() > 0.15)
    };
    for frame in (0..185).filter(|&frame| !is_beside_a_change(frame)) {
        let picture = folder.picture(&format!("{frame}.png"));
        let vivid = picture.pixels().filter(|pixel| pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap() > 50);
        assert!(vivid.count() > 5, "frame {frame}");
    }
}

#[test]
fn a_slot_of_any_precision_gives_the_same_picture() {
    let folder = Folder::new();
    for view in ["ink", "vortices"] {
        let [exact, half, brain, still] = ["f32", "f16", "bf16", "f32 --set flow=rest"].map(|precision| {
            let knot = "--size 45 --set flow=knot --frames 1 --resolution 200x160";
            folder.run(&format!("render --scene vortex {knot} --set view={view} --precision {precision}"));
            folder.picture("vkhip.png")
        });
        assert!(changed(&exact, &still).len() > 1000);
        assert!(changed(&exact, &half).len() < 30 && changed(&exact, &brain).len() < 200);
    }
}

#[test]
fn a_wrong_size_or_file_is_refused_before_any_work() {
    let folder = Folder::new();
    folder.write_field("square.npy", 16, |x, _| x);
    folder.write_velocity("cube.npy", 16, (0..3 * 4096).map(|index| if index == 4096 + 531 { f64::NAN } else { 0.0 }));
    folder.write("middle.npy", npy("<f4", false, "16, 3, 16, 16", vec![0; 12 * 4096]));
    folder.write_velocity("still.npy", 16, vec![0.0; 3 * 4096]);
    folder.write("large.npy", npy("<f4", false, "3, 513, 513, 513", []));
    image::RgbImage::new(16, 16).save(folder.path("in.png")).unwrap();
    for (arguments, status, cause, cure) in [
        ("--size 513", 2, "vortex has no size 513", "from 16 to 512"),
        ("--set flow=lava", 2, "flow cannot be", "taylor-green"),
        ("--load square.npy", 1, "[16, 16], not [3, N, N, N]", "[component, z, y, x]"),
        ("--load middle.npy", 1, "[16, 3, 16, 16], not", "[component, z, y, x]"),
        ("--load still.npy --set flow=knot", 2, "--set flow and --load", "leave one"),
        ("--load large.npy", 1, "of 16 to 512", "[component, z, y, x]"),
        ("--load cube.npy", 1, "the value at [1, 2, 1, 3] is NaN", "finite"),
        ("--load in.png", 1, "not an .npy", "velocity"),
        ("--load cube.npy --scene ripple", 1, "not a square", "--scene vortex"),
        ("--size 512 --slots 64 --precision f32", 1, "size 512", "--size"),
    ] {
        start(&mut folder.command(&format!("render --scene vortex {arguments}"))).end().refused(status, cause, cure);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_largest_sizes_run_and_draw() {
    let folder = Folder::new();
    for arguments in ["--size 512 --precision f16", "--size 321 --precision f32"] {
        folder.run(&format!("render --scene vortex --set flow=knot --frames 2 --resolution 200x160 {arguments}"));
        assert!(folder.picture("vkhip.png").pixels().filter(|pixel| pixel[0] > 150).count() > 200, "{arguments}");
    }
}
