//! eframe shows a texture that a kernel writes.
//!
//! vkhip opens the device and hands it to eframe, so semaphores are shared. With `--own-device` eframe opens it, and rings use the
//! bridge. With `--check` it compares a screenshot with what the kernel wrote, and exits.

use std::sync::{Arc, OnceLock};

use eframe::egui::{self, Color32, ColorImage, Rect};
use eframe::egui_wgpu::{RenderState, WgpuSetup, WgpuSetupExisting};
use vkhip::hip::{Kernel, Launch, Module, Stream};
use vkhip::wgpu30::{Gpu, api as wgpu, image_desc};
use vkhip::{ImageRing, RingDesc};

const SIDE: u32 = 512;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const SOURCE: &str = "
__global__ void ripples(uchar4* image, unsigned pitch, unsigned frame) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float wave = sinf(0.1f * hypotf(x - 256.0f, y - 256.0f) - 0.1f * frame);
    image[y * pitch + x] = make_uchar4(x / 2, y / 2, 128 + 127 * wave, 255);
}";

struct App {
    gpu: Gpu,
    stream: Stream,
    kernel: Kernel,
    ring: ImageRing<[u8; 4]>,
    slots: Vec<wgpu::Texture>,
    /// eframe submits its own commands, outside any turn. So it draws a copy of the slot.
    shown: (wgpu::Texture, egui::TextureId),
    frame: u32,
    /// What `--check` found.
    is_right: Arc<OnceLock<bool>>,
}

fn has_option(name: &str) -> bool {
    std::env::args().any(|argument| argument == name)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = eframe::NativeOptions::default();
    let ours = (!has_option("--own-device")).then(Gpu::new).transpose()?;
    if let Some(gpu) = &ours
        && let Some((instance, adapter)) = gpu.instance().cloned().zip(gpu.adapter().cloned())
    {
        let (device, queue) = (gpu.device().clone(), gpu.queue().clone());
        options.wgpu_options.wgpu_setup = WgpuSetup::Existing(WgpuSetupExisting { instance, adapter, device, queue });
    }
    let is_right = Arc::<OnceLock<bool>>::default();
    let start = |eframe: &eframe::CreationContext| {
        let state = eframe.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?;
        let gpu = ours.map_or_else(|| Gpu::from_device(&state.device, &state.queue), Ok)?;
        Ok(Box::new(App::new(gpu, state, is_right.clone())?) as _)
    };
    eframe::run_native("vkhip in eframe", options, Box::new(start))?;
    assert!(!has_option("--check") || is_right.get() == Some(&true), "the screenshot shows what the kernel wrote");
    Ok(())
}

impl App {
    fn new(gpu: Gpu, state: &RenderState, is_right: Arc<OnceLock<bool>>) -> vkhip::Result<Self> {
        let stream = Stream::new(gpu.context().hip())?;
        let kernel = Module::compile(gpu.context().hip(), "ripples.hip", SOURCE)?.kernel("ripples")?;
        let image = image_desc([SIDE; 2], FORMAT, wgpu::TextureUsages::COPY_SRC)?;
        let ring = ImageRing::new(gpu.context(), &stream, &RingDesc::images(image))?;
        let slots = gpu.textures(&ring)?;
        let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: slots[0].size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = texture.create_view(&Default::default());
        let id = state.renderer.write().register_native_texture(gpu.device(), &view, wgpu::FilterMode::Nearest);
        Ok(Self { gpu, stream, kernel, ring, slots, shown: (texture, id), frame: 0, is_right })
    }

    fn step(&mut self) -> vkhip::Result<()> {
        self.frame += 1;
        let turn = self.ring.stream_turn()?;
        let launch = Launch::covering([SIDE, SIDE, 1], [16, 16, 1]);
        let pitch = turn.pitch() as u32;
        // SAFETY: these are the kernel's parameters, and the slot has a pixel for each thread.
        unsafe { self.stream.launch_with(&self.kernel, launch, &[&turn.slice(), &pitch, &self.frame]) }?;
        turn.hand_over()?;

        let turn = self.ring.vulkan_turn()?;
        turn.prepare_to_present()?;
        let slot = &self.slots[turn.index()];
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(slot.as_image_copy(), self.shown.0.as_image_copy(), slot.size());
        self.gpu.submit(turn, [encoder.finish()]).map(drop)
    }

    fn describe(&self) -> String {
        format!("{}: {} image, {} sync", self.gpu.context().hip().info().name, self.ring.path(), self.ring.sync())
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        // A screenshot may be of a later frame than asked for it, so the picture stands still for that.
        let is_checking = has_option("--check") && self.frame == CHECKED_FRAME;
        if !is_checking && let Err(error) = self.step() {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
        ui.label(self.describe());
        let side = SIDE as f32 / ui.pixels_per_point();
        let place = ui.image((self.shown.1, egui::vec2(side, side))).rect;
        ui.request_repaint();

        if is_checking {
            let (place, description) = (place * ui.pixels_per_point(), self.describe());
            let (is_right, eframe) = (self.is_right.clone(), ui.ctx().clone());
            ui.request_screenshot(move |screenshot| {
                if is_right.set(shows_the_checked_frame(&screenshot, place)).is_ok() {
                    println!("took a screenshot, from {description}");
                    eframe.send_viewport_cmd(egui::ViewportCommand::Close);
                }
            });
        }
    }
}

const CHECKED_FRAME: u32 = 30;

fn shows_the_checked_frame(screenshot: &ColorImage, place: Rect) -> bool {
    (0..SIDE as usize).map(|x| (x, x * 7 % SIDE as usize)).all(|(x, y)| {
        let wave = (0.1 * (x as f32 - 256.0).hypot(y as f32 - 256.0) - 0.1 * CHECKED_FRAME as f32).sin();
        let wanted = Color32::from_rgb((x / 2) as u8, (y / 2) as u8, (128.0 + 127.0 * wave) as u8);
        let seen = screenshot[(place.left().round() as usize + x, place.top().round() as usize + y)];
        (0..3).all(|channel| seen[channel].abs_diff(wanted[channel]) <= 2)
    })
}
