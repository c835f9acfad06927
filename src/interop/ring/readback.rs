//! Reading or writing a whole slot from the host, in Vulkan's turn. This is for tests and tools, not for every frame.

use bytemuck::Pod;

use super::VulkanTurn;
use crate::{Error, ErrorKind, Result, vulkan};

impl<T: Pod, K> VulkanTurn<'_, T, K> {
    /// Has Vulkan copy the slot to the host, and waits for the copy. An image's rows are returned tightly packed.
    pub fn read(self) -> Result<Vec<T>> {
        let mut data = crate::util::zeros(self.slot.len())?;
        let host = self.host_buffer()?;
        let host = self.copy(host, true)?;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        // SAFETY: `host` is as large as `data`, and Vulkan has finished writing it.
        unsafe { host.address().copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(data)
    }

    /// Has Vulkan copy `data` into the slot, and waits for the copy. `data` must be as long as the slot.
    pub fn write(self, data: &[T]) -> Result<()> {
        let len = self.slot.len();
        if data.len() != len {
            return Err(Error::invalid(
                format!("cannot write {} elements to a slot of {len}", data.len()),
                "give a whole slot",
            ));
        }
        let host = self.host_buffer()?;
        // SAFETY: `host` is as large as `data`, and nothing else has it yet.
        unsafe { host.address().copy_from_nonoverlapping(data.as_ptr().cast(), size_of_val(data)) };
        self.copy(host, false).map(drop)
    }

    fn host_buffer(&self) -> Result<vulkan::Buffer> {
        vulkan::Buffer::mapped(&self.slot.device, (self.slot.len() * size_of::<T>()) as u64)
    }

    fn copy(self, host: vulkan::Buffer, to_host: bool) -> Result<vulkan::Buffer> {
        // In the bridge mode, this reports a faulted or stalled stream before anything has been submitted.
        self.prepare_to_present()?;
        let device = &self.slot.device;
        // SAFETY: the commands use the slot between `acquire` and `release`. The ring keeps the slot until they have run,
        // and `host` is kept if they may not have.
        let result = unsafe {
            let record = |commands| {
                self.acquire(commands);
                self.slot.copy(commands, &host, to_host);
                self.release(commands);
                self
            };
            device.run_once(record, |commands, turn| {
                turn.queue(|waits, signals| device.submit(&[commands], waits, signals))?;
                turn.ring.wait_for_vulkan("Vulkan's submit")
            })
        };
        match result {
            Err(error) if error.kind() == ErrorKind::Timeout => {
                drop(device.keep(host));
                Err(error)
            }
            result => result.map(|()| host),
        }
    }
}
