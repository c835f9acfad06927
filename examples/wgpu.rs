//! A matmul writes a wgpu buffer and a wgpu texture, and a compute pass reads them both, in each sync mode that works here.
#![forbid(unsafe_code)]

use vkhip::hip::blas::{Layout, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::wgpu::{Gpu, api as wgpu, image_desc};
use vkhip::{ImageRing, Ring, RingDesc, SyncMode};

const N: usize = 40;

const SHADER: &str = "
@group(0) @binding(0) var<storage> table: array<f32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;
@compute @workgroup_size(8, 8) fn add(@builtin(global_invocation_id) at: vec3u) {
    let cell = at.y * textureDimensions(picture).x + at.x;
    sums[cell] = table[cell] + textureLoad(picture, at.xy, 0).r;
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new()?; // A wgpu device that can share, and the compute device that is the same GPU.
    let (context, device) = (gpu.context(), gpu.device());
    let stream = Stream::new(context.hip())?;
    let numbers = Buffer::from_slice(&stream, &Vec::from_iter((1..=N).map(|number| number as f32)))?;

    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let image = image_desc([N as u32; 2], wgpu::TextureFormat::R32Float, wgpu::TextureUsages::TEXTURE_BINDING)?;

    for &sync in SyncMode::ALL.iter().filter(|&&sync| context.check_sync(sync).is_ok()) {
        // Two rings carry the inputs to wgpu, and a third brings the sums back.
        let mut tables = Ring::<f32>::new(context, &stream, &RingDesc::new(N * N).sync(sync))?;
        let mut pictures = ImageRing::<f32>::new(context, &stream, &RingDesc::images(image).sync(sync))?;
        let mut sums =
            Ring::<f32>::new(context, &stream, &RingDesc::new(N * N).sync(sync).flow(vkhip::Flow::ToStream))?;
        let inputs = gpu.buffers(&tables)?;
        let textures = gpu.textures(&pictures)?;
        let outputs = gpu.buffers(&sums)?;

        // A column times a row is a multiplication table. In the texture, its rows are a pitch apart.
        let plan = |pitch| Matmul::<f32>::new(&stream, &MatmulDesc::new(N, N, 1).c(Layout::PACKED.with_ld(pitch)));
        let into_table = plan(N)?;
        let into_picture = plan(pictures.pitch())?;

        for frame in 1..=10 {
            let table = tables.stream_turn()?;
            let picture = pictures.stream_turn()?;
            for (slot, matmul) in [(table.slice(), &into_table), (picture.slice(), &into_picture)] {
                matmul.run(&stream, Operands::new(&numbers, &numbers, slot).alpha(frame as f32))?;
            }
            table.hand_over().and(picture.hand_over())?;

            let table = tables.vulkan_turn()?;
            let picture = pictures.vulkan_turn()?;
            let sum = sums.vulkan_turn()?;
            let view = textures[picture.index()].create_view(&Default::default());
            let resources = [
                inputs[table.index()].as_entire_binding(),
                wgpu::BindingResource::TextureView(&view),
                outputs[sum.index()].as_entire_binding(),
            ];
            let entries = Vec::from_iter(
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
            );
            let group = wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            };
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &device.create_bind_group(&group), &[]);
            pass.dispatch_workgroups(N as u32 / 8, N as u32 / 8, 1);
            drop(pass);
            gpu.submit((table, (picture, sum)), [encoder.finish()])?; // With each turn's waits, barriers and signals.

            let expected = (0..N * N).map(|cell| (2 * frame * (cell / N + 1) * (cell % N + 1)) as f32);
            assert_eq!(stream.download(sums.stream_turn()?.slice())?, Vec::from_iter(expected));
        }
        println!("wgpu read ten right buffers and {} textures, with {sync} sync", pictures.path());
    }
    Ok(())
}
