//! The pair of devices that a run is on, and the defaults that follow from it.

use std::process::Command;
use std::time::Duration;

use vkhip::hip::Backend;
use vkhip::vulkan::Validation;
use vkhip::{Context, ContextDesc};

use super::Job;
use crate::scenes::Field;
use crate::terminal::Failure;

/// Which devices to use, and how. Each option that is `None` is chosen by the program.
#[derive(Clone)]
pub struct Hardware {
    pub backend: Option<Backend>,
    pub device: Option<String>,
    pub timeout: Option<Duration>,
    pub validation: Option<Validation>,
}

impl Hardware {
    pub fn desc(&self) -> ContextDesc {
        let backends = if self.backend.is_some() { self.backend.as_slice() } else { Backend::ALL };
        ContextDesc::new()
            .backends(backends)
            .device(self.device.as_deref())
            .timeout(self.timeout)
            .validation(self.validation.as_ref())
    }

    /// Opens the best pair of devices that meets `desc` and can run the job's scene. If the job's sync mode, or the default one,
    /// may crash the driver, a child process tries it first.
    pub fn open(&self, desc: ContextDesc, job: &Job) -> Result<Context, Failure> {
        // The test card needs only the driver.
        let desc =
            if job.scene.field == Field::Stamp { desc } else { vkhip::application::needing_the_demos_kernels(desc) };
        let mut context = Context::with(&desc)?;
        context.try_semaphores(job.sync, &mut ourselves(), self.child_timeout())?;
        Ok(context)
    }

    /// How long a trial in a child process may take.
    pub fn child_timeout(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(10))
    }
}

/// This program, to run as a child.
pub fn ourselves() -> Command {
    // If the executable cannot be found, starting the command reports that.
    Command::new(std::env::current_exe().unwrap_or_default())
}

/// The defaults that follow from a pair of devices.
pub trait Machine {
    fn computes_on_cpu(&self) -> bool;
    fn draws_on_cpu(&self) -> bool;

    /// Whether either side runs on the CPU.
    fn lacks_a_gpu(&self) -> bool {
        self.computes_on_cpu() || self.draws_on_cpu()
    }

    /// The size of the picture or window, unless one was asked for.
    fn default_resolution(&self) -> [u32; 2] {
        if self.draws_on_cpu() { [880, 550] } else { [1280, 800] }
    }
}

impl Machine for Context {
    fn computes_on_cpu(&self) -> bool {
        !self.hip().info().is_gpu()
    }

    fn draws_on_cpu(&self) -> bool {
        self.vulkan().info().is_software()
    }
}
