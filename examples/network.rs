//! A small neural network, evaluated at every pixel. Its layers are matmuls in f16 with a bias and an activation, and the last
//! one writes a shared image, which a window shows. docs/matmuls.md goes through it.
//!
//! It needs no GPU and no kernel compiler. It runs until it is closed, or for as many frames as its argument says. It needs the
//! Cargo feature `display`.

use std::time::Instant;

use vkhip::ash::vk::Format;
use vkhip::display::{Window, WindowDesc};
use vkhip::half::f16;
use vkhip::hip::blas::{Activation, DataType, Layout, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::{Context, ContextDesc, ImageDesc, ImageRing, RingDesc};

const WIDTH: usize = 300;
const HEIGHT: usize = 200;
const PIXELS: usize = WIDTH * HEIGHT;
/// The numbers that describe a pixel's place. Matrix units like multiples of 8.
const INPUTS: usize = 8;
const HIDDEN: usize = 32;
const CHANNELS: usize = 4;
/// The picture repeats after this many frames.
const PERIOD: usize = 600;

/// A few waves across the picture, which are a pixel's inputs.
fn inputs_of(pixel: usize) -> [f32; INPUTS] {
    let x = (pixel % WIDTH) as f32 / HEIGHT as f32 - 0.75;
    let y = (pixel / WIDTH) as f32 / HEIGHT as f32 - 0.5;
    let radius = x.hypot(y);
    [
        2.0 * x,
        2.0 * y,
        (9.0 * radius).sin(),
        (9.0 * radius).cos(),
        (7.0 * x).sin(),
        (7.0 * x).cos(),
        (7.0 * y).sin(),
        (7.0 * y).cos(),
    ]
}

/// The network is not trained, so its weights are a fixed jumble from −`scale` to `scale`.
fn jumble(len: usize, scale: f32) -> Vec<f32> {
    (0..len).map(|index| scale * (1.7 * ((index + len) * index % 1009) as f32).sin()).collect()
}

/// The first layer's bias swings with time, which makes the picture move.
fn first_bias(frame: usize) -> impl Iterator<Item = f32> {
    let angle = std::f32::consts::TAU * frame as f32 / PERIOD as f32;
    (0..HIDDEN).map(move |unit| ((1 + unit % 3) as f32 * angle + unit as f32).sin())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames = std::env::args().nth(1).map_or(Ok(usize::MAX), |frames| frames.parse())?;
    let context = Context::with(&ContextDesc::new().presenting())?;
    let stream = Stream::new(context.hip())?;
    let upload =
        |values: &[f32]| Buffer::from_slice(&stream, &Vec::from_iter(values.iter().copied().map(f16::from_f32)));

    // An image of four f16 a pixel. The driver may pad its rows, and the ring says by how much before any turn.
    let image = ImageDesc::new([WIDTH as u32, HEIGHT as u32], Format::R16G16B16A16_SFLOAT);
    let mut ring = ImageRing::<f16>::new(&context, &stream, &RingDesc::images(image))?;

    // A layer is `activation(inputs · weights + bias)`, with a row for each pixel. Plans are slow to make, so they are made once.
    let hidden_layer =
        |inputs| MatmulDesc::new(PIXELS, HIDDEN, inputs).bias(DataType::F16).activation(Activation::Relu);
    let first_layer = Matmul::<f16, f16>::new(&stream, &hidden_layer(INPUTS).alignment(HIDDEN * size_of::<f16>()))?;
    let second_layer = Matmul::<f16, f16>::new(&stream, &hidden_layer(HIDDEN))?;
    // The image's rows have gaps, so each is a product of its own in a batch. All of them use the same weights.
    let into_rows = MatmulDesc::new(WIDTH, CHANNELS, HIDDEN)
        .batch(HEIGHT)
        .b(Layout::PACKED.with_batch_stride(0))
        .c(Layout::PACKED.with_batch_stride(ring.pitch()))
        .bias(DataType::F16);
    let last_layer = Matmul::<f16, f16>::new(&stream, &into_rows)?;

    let mut weights = [jumble(INPUTS * HIDDEN, 0.9), jumble(HIDDEN * HIDDEN, 0.35), jumble(HIDDEN * CHANNELS, 0.14)];
    // Alpha comes from its bias alone.
    weights[2].iter_mut().skip(3).step_by(CHANNELS).for_each(|weight| *weight = 0.0);
    let second_bias = jumble(HIDDEN, 0.3);
    let last_bias = [0.5, 0.35, 0.55, 1.0];
    let inputs = upload(&Vec::from_iter((0..PIXELS).flat_map(inputs_of)))?;
    let on_device = [upload(&weights[0])?, upload(&weights[1])?, upload(&weights[2])?];
    let biases =
        [upload(&Vec::from_iter((0..PERIOD).flat_map(first_bias)))?, upload(&second_bias)?, upload(&last_bias)?];
    let hidden = [Buffer::new(context.hip(), PIXELS * HIDDEN)?, Buffer::new(context.hip(), PIXELS * HIDDEN)?];

    let size = [3 * WIDTH as u32, 3 * HEIGHT as u32];
    let mut window = Window::open(context.vulkan(), &WindowDesc::new("network").size_in_pixels(size))?;
    let mut number = 0;
    while window.is_open() && number < frames {
        while window.next_input(Some(Instant::now())).is_some() {}
        window.draw(|frame| {
            let bias = biases[0].slice(number % PERIOD * HIDDEN..)?;
            first_layer.run(&stream, Operands::new(&inputs, &on_device[0], &hidden[0]).bias(bias))?;
            second_layer.run(&stream, Operands::new(&hidden[0], &on_device[1], &hidden[1]).bias(&biases[1]))?;

            // Only the last layer needs the image. The stream waits for one that Vulkan has finished with, writes it, and signals.
            let turn = ring.stream_turn()?;
            last_layer.run(&stream, Operands::new(&hidden[1], &on_device[2], turn.slice()).bias(&biases[2]))?;
            turn.hand_over()?;
            number += 1;
            // Vulkan waits for that signal, scales the image to the window, and signals back.
            ring.vulkan_turn()?.show(frame)
        })?;
    }

    if number == frames && frames > 0 {
        // The same network on the host, at a few pixels of the last frame.
        let layer = |inputs: &[f32], weights: &[f32], bias: &[f32], least: f32| -> Vec<f32> {
            let sum = |unit: usize| {
                inputs.iter().zip(weights.chunks(bias.len())).map(|(input, row)| input * row[unit]).sum::<f32>()
            };
            (0..bias.len()).map(|unit| (sum(unit) + bias[unit]).max(least)).collect()
        };
        let shown = window.picture()?;
        let [width, height] = shown.size().map(|side| side as usize);
        for pixel in (0..PIXELS).step_by(997) {
            let first = layer(&inputs_of(pixel), &weights[0], &Vec::from_iter(first_bias((frames - 1) % PERIOD)), 0.0);
            let colour = layer(&layer(&first, &weights[1], &second_bias, 0.0), &weights[2], &last_bias, 0.0);
            let x = (2 * (pixel % WIDTH) + 1) * width / (2 * WIDTH);
            let y = (2 * (pixel / WIDTH) + 1) * height / (2 * HEIGHT);
            for (seen, expected) in shown.pixels()[y * width + x].into_iter().zip(colour) {
                assert!(
                    (f32::from(seen) / 255.0 - expected.min(1.0)).abs() < 0.03,
                    "pixel {pixel} is {seen}, not {expected}"
                );
            }
        }
    }
    println!("showed {number} frames from {}, by {:?}", context.hip().info().name, last_layer.engine());
    Ok(())
}
