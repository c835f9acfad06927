//! What the `amd` back end asks of Vulkan, asked of AMD's real driver.

use vkhip::vulkan::{Buffer, Device, Instance, Semaphore};
use vkhip::{ExternalHandle, HandleKind, SemaphoreKind};

use crate::alone::{alone_with, is_alone};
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
