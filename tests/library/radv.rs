//! What the `amd` back end asks of Vulkan, asked of AMD's real driver.

use vkhip::vulkan::{BareImage, Buffer, Device, Instance, Semaphore};
use vkhip::{ExternalHandle, HandleKind, SemaphoreKind};

use crate::alone::{alone_with, is_alone};
use crate::formats::{FORMATS, USES};
use crate::noop::{CARDS, pretend};

/// Runs the calling test once for each card.
fn on_each_card(test: impl Fn(&Device)) {
    for card in CARDS.into_iter().take(if is_alone() { 1 } else { CARDS.len() }) {
        alone_with(
            |command| _ = pretend(card, command),
            || {
                let instance = Instance::new().unwrap();
                let info = &instance.devices().unwrap()[0];
                let card = std::env::var("AMDGPU_GPU_ID").unwrap().to_uppercase();
                // HIP's devices are paired by this address alone.
                assert!(info.name.contains(&card) && info.identity.pci.is_some(), "{info:?}");
                test(&Device::new(&instance, info, &[]).unwrap());
            },
        );
    }
}

#[test]
#[ignore = "needs Debian's RADV: run scripts/amd"]
fn real_debian_radv_exports_memory_and_both_kinds_of_semaphore() {
    on_each_card(|device| {
        for bytes in [4, 4097, 256 << 20] {
            let (_buffer, memory) = Buffer::export(device, bytes, HandleKind::OpaqueFd).unwrap();
            assert!(
                matches!(memory.handle, ExternalHandle::OpaqueFd(_)) && memory.allocation_bytes >= bytes,
                "{memory:?}"
            );
        }
        for kind in [SemaphoreKind::Timeline, SemaphoreKind::Binary] {
            let (_semaphore, handle) = Semaphore::export(device, kind, HandleKind::OpaqueFd).unwrap();
            assert!(matches!(handle, ExternalHandle::OpaqueFd(_)));
        }
    });
}

/// No HIP runs here, so it is what RADV offers, and not that the rows arrive.
#[test]
#[ignore = "needs Debian's RADV: run scripts/amd"]
fn real_debian_radv_exports_a_linear_image_of_every_format_and_use() {
    on_each_card(|device| {
        for ((format, pixel), usage) in FORMATS.into_iter().flat_map(|format| USES.map(|usage| (format, usage))) {
            let (_image, memory, rows) =
                BareImage::export(device, [801, 701], format, usage, HandleKind::OpaqueFd).unwrap();
            assert!(
                rows.row_pitch >= 801 * pixel as u64 && rows.offset + 701 * rows.row_pitch <= memory.allocation_bytes
            );
        }
    });
}
