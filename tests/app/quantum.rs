//! The wave against closed forms.

use npyz::num_complex::Complex64;

use crate::support::{Folder, centre, error, npy, start};

const FREE: &str = "--scene quantum --load in.npy --set walls=none --set absorb=0";

/// A free Gaussian packet that moves along neither axis, with real and imaginary parts alternating.
fn packet(size: usize, t: f64, height: f64) -> Vec<f64> {
    let along = |x: f64, start: f64, k: f64| {
        let variance = Complex64::new(0.04 * 0.04, t);
        let phase = Complex64::new(0.0, k * (x - k * t / 2.0));
        (phase - (x - start - k * t).powi(2) / (2.0 * variance)).exp() * 0.04 / variance.sqrt()
    };
    let value = |cell: usize| {
        height * along(centre(cell % size, size), 0.35, 190.0) * along(centre(cell / size, size), 0.55, -62.0)
    };
    (0..size * size).map(value).flat_map(|value| [value.re, value.im]).collect()
}

fn write(folder: &Folder, size: usize, values: &[f64]) {
    folder.write(
        "in.npy",
        npy("<c16", false, &format!("{size}, {size}"), values.iter().flat_map(|value| value.to_le_bytes())),
    );
}

fn norm(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    values.into_iter().map(|value| value.into().powi(2)).sum()
}

#[test]
fn a_free_packet_follows_its_closed_form_and_keeps_its_norm() {
    let folder = Folder::new();
    for (size, precision, height, limit, drift) in [
        (256, "f32", 1.0, 1e-5, 2e-5),
        (161, "f32", 1e-12, 1e-5, 2e-5),
        (256, "f16", 1e12, 3.5e-3, 6e-4),
        (161, "f16", 1e-12, 3.5e-3, 6e-4),
        (160, "tf32", 1.0, 3.5e-3, 6e-4),
        (162, "bf16", 1.0, 3e-2, 8e-3),
    ] {
        write(&folder, size, &packet(size, 0.0, height));
        let got = folder.dump(&format!("{FREE} --frames 3 --set steps=50 --precision {precision}"));
        let expected = packet(size, 150e-5, height);
        let (error, drifted) = (error(&got, &expected), (norm(got) / norm(expected) - 1.0).abs());
        println!("quantum {size}, {precision}: {error:.1e}, and the norm drifts by {drifted:.1e}");
        assert!(error < limit && drifted < drift, "{size}, {precision}");
    }
}

#[test]
fn the_slits_make_fringes_and_the_packet_leaves_and_is_sent_again() {
    let folder = Folder::new();
    let after = |steps: usize| folder.dump(&format!("--scene quantum --size 200 --precision f32 --set steps={steps}"));
    assert!((norm(after(1)) / 40_000.0 - 1.0).abs() < 1e-4);

    // 0.3 behind slits 0.1 apart, the paths differ by half a wavelength 0.048 off the axis, and by one at 0.1.
    let wave = after(240);
    let brightness = |y: f64| norm(wave[2 * ((y * 200.0) as usize * 200 + 144)..][..2].to_vec());
    assert!(brightness(0.548) < 0.1 * brightness(0.5) && brightness(0.6) > 3.0 * brightness(0.548));
    assert!(norm(after(520)) / 40_000.0 < 0.03 && norm(after(530)) / 40_000.0 > 0.99);
}

#[test]
fn a_loaded_state_is_neither_normalised_nor_sent_again_and_may_be_real() {
    let folder = Folder::new();
    folder.write_field("in.npy", 32, |x, y| 7.0 * (std::f64::consts::PI * x).sin() * (std::f64::consts::PI * y).sin());
    // The box's lowest state only turns, here by half a turn.
    let got = folder.dump(&format!("{FREE} --precision f32 --set dt=0.000318309886 --set steps=1000"));
    assert!((got[2 * (16 * 32 + 16)] + 6.983).abs() < 0.002 && got[2 * (16 * 32 + 16) + 1].abs() < 0.002);
}

#[test]
fn a_loaded_picture_is_the_walls() {
    let folder = Folder::new();
    image::GrayImage::from_fn(100, 100, |x, _| [255 * u8::from((48..54).contains(&x))].into())
        .save(folder.path("in.png"))
        .unwrap();
    let wave = folder.dump("--scene quantum --size 200 --precision f32 --load in.png --set steps=220");
    let side = |columns: std::ops::Range<usize>| {
        norm(wave.chunks(400).flat_map(|row| row[2 * columns.start..2 * columns.end].to_vec()))
    };
    assert!(side(0..100) > 0.9 * 40_000.0 && side(110..200) < 40.0);
}

#[test]
fn on_every_grid_the_packet_runs_forwards_and_a_wavenumber_that_would_not_is_refused() {
    let folder = Folder::new();
    for (size, wavenumber) in [(24, None), (40, None), (63, None), (128, None), (128, Some(362))] {
        // By default it is as high as the grid allows, up to 200.
        let k = wavenumber.map_or((std::f64::consts::PI * size as f64 - 40.0).floor().min(200.0), f64::from);
        let set = wavenumber.map_or(String::new(), |k| format!("--set wavenumber={k}"));
        let way = format!("--set walls=none --set absorb=0 --set steps=20 --set dt={}", 0.1 / k / 20.0);
        let wave = folder.dump(&format!("--scene quantum --size {size} --precision f32 {way} {set}"));
        let moments = wave.chunks(2).enumerate().map(|(cell, z)| centre(cell % size, size) * norm(z.to_vec()));
        let moved = moments.sum::<f64>() / norm(wave.clone()) - 0.24;
        assert!((moved - 0.1).abs() < 0.003, "at size {size} it moved by {moved}");
    }
    let mut too_high = folder.command("render --scene quantum --size 128 --set wavenumber=363");
    start(&mut too_high).end().refused(2, "size 128 cannot carry a wavenumber of 363", "10 to 362");
}
