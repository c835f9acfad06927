//! Making a ring's slots, on the best path that works.

use std::sync::Arc;

use ash::vk::{self, QUEUE_FAMILY_EXTERNAL};
use bytemuck::Pod;

use super::desc::Shape;
use super::{Flow, RingDesc, Slot};
use crate::hip::{self, Stream};
use crate::interop::fallback::{Staging, best_of, try_linear_image};
use crate::interop::image::{ImageRows, share_linear};
use crate::vulkan::{self, BareImage};
use crate::{Context, Error, ImageDesc, ImagePath, Memory, Result, SharedBuffer};

/// Allocates all of a ring's slots, on the best path that works.
pub(super) fn new_slots<T: Pod, K>(
    context: &Context,
    desc: &RingDesc<K>,
    skipped: &mut Vec<Error>,
) -> Result<Vec<Slot<T>>> {
    let slots = on_the_best_path(context, desc, skipped)?;
    skipped.extend(slots.iter().find_map(|slot| slot.staging.as_ref()?.refusal.clone()));
    Ok(slots)
}

fn on_the_best_path<T: Pod, K>(
    context: &Context,
    desc: &RingDesc<K>,
    skipped: &mut Vec<Error>,
) -> Result<Vec<Slot<T>>> {
    match &desc.shape {
        &Shape::Buffer(len) => {
            let paths = if desc.memory.is_some() { desc.memory.as_slice() } else { Memory::ALL };
            best_of(paths, skipped, |memory| {
                (0..desc.slots).map(|_| Slot::new_buffer(context, len, memory, desc.flow)).collect()
            })
        }
        Shape::Image(image) => {
            // All the images have the same memory layout, so only the first needs a trial.
            let mut slots = vec![Slot::best_image(context, image, desc.memory, desc.flow, skipped)?];
            for _ in 1..desc.slots {
                slots.push(Slot::new_image(context, image, slots[0].path(), desc.flow)?);
            }
            Ok(slots)
        }
    }
}

impl<T: Pod> Slot<T> {
    fn of(context: &Context, hip: hip::Buffer<T>, flow: Flow) -> Self {
        let device = context.vulkan().clone();
        Self { wrapped: Default::default(), hip, staging: None, buffer: None, image: None, device, flow }
    }

    pub fn new_buffer(context: &Context, len: usize, memory: Memory, flow: Flow) -> Result<Self> {
        let device = context.vulkan();
        let slot = if memory == Memory::Shared {
            let SharedBuffer { hip, vulkan } = SharedBuffer::new(context, len)?;
            Self { buffer: Some(vulkan), ..Self::of(context, hip, flow) }
        } else {
            let bytes = crate::util::bytes_of::<T>(len)? as u64;
            let buffer = Arc::new(context.hip().retry_on_oom(|| vulkan::Buffer::local(device, bytes))?);
            let staging = Staging::new(context, bytes as usize)?;
            let hip = hip::Buffer::new(context.hip(), len)?;
            Self { buffer: Some(buffer), staging: Some(staging), ..Self::of(context, hip, flow) }
        };
        // wgpu never exposes uninitialised memory to a program, so fill the buffer with zeros.
        if device.has_queue_owner() {
            let buffer = device.keep(slot.buffer().clone());
            // SAFETY: nothing else has the buffer yet, and it is kept until the commands have run.
            unsafe {
                device.run(|commands| {
                    device.raw().cmd_fill_buffer(commands, buffer.raw(), 0, vk::WHOLE_SIZE, 0);
                    match memory {
                        Memory::Shared => buffer.release_to_external(commands),
                        Memory::Staged => device.barrier(commands),
                    }
                })?;
            }
        }
        Ok(slot)
    }

    /// Makes an image slot on `path`, filled with zeros.
    pub fn new_image(context: &Context, desc: &ImageDesc, path: ImagePath, flow: Flow) -> Result<Self> {
        let (device, row) = (context.vulkan(), desc.row_of::<T>()?);
        let slot = if path == ImagePath::Linear {
            let (hip, rows) = share_linear(context, desc)?;
            Self { image: Some(rows), ..Self::of(context, hip, flow) }
        } else {
            let image = context.hip().retry_on_oom(|| BareImage::local(device, desc.size, desc.format, desc.usage))?;
            let slot = Self::new_buffer(context, row * desc.size[1] as usize, path.memory(), flow)?;
            let stream = Stream::new(context.hip())?;
            stream.fill(&slot.hip, T::zeroed())?;
            stream.synchronize()?;
            Self { image: Some(ImageRows { image: Arc::new(image), desc: *desc, start: 0, row, pitch: row }), ..slot }
        };
        let image = device.keep(slot.image().image.clone());
        // SAFETY: nothing else has the image yet, and it is kept until the commands have run.
        unsafe {
            device.run(|commands| {
                image.start_as_zeros(commands);
                if path == ImagePath::Linear {
                    image.change_owner(commands, device.queue_family(), QUEUE_FAMILY_EXTERNAL);
                }
            })?;
        }
        Ok(slot)
    }

    /// Makes an image slot on the best path that works, among those that `memory` allows.
    pub fn best_image(
        context: &Context,
        desc: &ImageDesc,
        memory: Option<Memory>,
        flow: Flow,
        skipped: &mut Vec<Error>,
    ) -> Result<Self> {
        desc.row_of::<T>()?;
        let mut paths = desc.path.map_or(ImagePath::ALL.to_vec(), |path| vec![path]);
        paths.retain(|path| memory.is_none_or(|memory| memory == path.memory()));
        if paths.is_empty() {
            return Err(Error::invalid(
                "the image's path and the ring's memory disagree",
                "insist on only one of them",
            ));
        }
        best_of(&paths, skipped, |path| {
            let slot = Self::new_image(context, desc, path, flow)?;
            if path == ImagePath::Linear {
                try_linear_image(context, &slot)?;
            }
            Ok(slot)
        })
    }
}
