//! Choosing a pair of devices from the options, and opening it.

use std::ffi::CStr;

use vkhip::hip::{self, Backend};
use vkhip::vulkan::Validation;
use vkhip::{Context, ErrorKind, Pair, PciAddress, Survey, vulkan};

use crate::options::Options;
use crate::{Error, Result, probe};

pub struct Machine {
    pub context: Context,
    /// Its index in `vkhip devices`.
    pub row: usize,
    /// Why better choices were passed over.
    pub skipped: Vec<vkhip::Error>,
}

impl Machine {
    /// Opens what the options name, or else the best that works. `wanted` are device extensions to enable if offered.
    pub fn open(options: &Options, instance: &vulkan::Instance, wanted: &[&CStr]) -> Result<Self> {
        let survey = Survey::new(instance, options.backends())?;
        let rows = choose(&survey, options.device.as_deref())?;
        let mut skipped: Vec<_> = if options.device.is_none() { survey.surprises().collect() } else { Vec::new() };
        for &row in &rows {
            match open(&survey.pairs[row], instance, wanted) {
                Ok(mut context) => {
                    options.timeout.inspect(|&timeout| context.set_timeout(timeout));
                    skipped.extend(probe::doubtful_modes(&mut context, options, row)?);
                    return Ok(Self { context, row, skipped });
                }
                Err(error) if Some(&row) == rows.last() => return Err(error.into()),
                Err(error) => skipped.push(error.context(&survey.pairs[row].hip.name)),
            }
        }
        // There is no pair only if the one back end that was asked for is missing.
        Err(survey
            .missing
            .into_iter()
            .next()
            .map_or_else(|| Error::failed("there is no device", "run `vkhip devices`"), |(_, error)| error.into()))
    }

    pub fn computes_on_cpu(&self) -> bool {
        self.context.hip().info().backend == Backend::Cpu
    }

    pub fn draws_on_cpu(&self) -> bool {
        self.context.vulkan().info().is_software()
    }

    /// Whether either side runs on the CPU.
    pub fn lacks_a_gpu(&self) -> bool {
        self.computes_on_cpu() || self.draws_on_cpu()
    }

    /// The size of the picture or window, unless the options give one.
    pub fn default_resolution(&self) -> [u32; 2] {
        if self.draws_on_cpu() { [880, 550] } else { [1280, 800] }
    }
}

/// Loads the compute runtimes, and then Vulkan.
pub fn instance(
    options: &Options,
    extensions: &[&CStr],
    validation: Option<&Validation>,
) -> vkhip::Result<vulkan::Instance> {
    Backend::preload(options.backends());
    vulkan::Instance::with(extensions, validation)
}

fn open(pair: &Pair, instance: &vulkan::Instance, wanted: &[&CStr]) -> vkhip::Result<Context> {
    let hip = hip::Device::open(&pair.hip)?;
    // A GPU without its kernel compiler can run no scene.
    if pair.hip.compiles_kernels {
        hip.compiler()?;
    }
    let extensions: Vec<_> = wanted.iter().copied().filter(|name| pair.vulkan.has_extension(name)).collect();
    Ok(Context::from_devices(vulkan::Device::new(instance, &pair.vulkan, &extensions)?, hip))
}

/// The rows of the survey to try, in order. A name or address picks the best row that has it.
pub fn choose(survey: &Survey, device: Option<&str>) -> Result<Vec<usize>> {
    let pairs = &survey.pairs;
    let Some(device) = device.map(str::trim).filter(|_| !pairs.is_empty()) else {
        return Ok((0..pairs.len()).collect());
    };
    let (address, name) = (device.parse::<PciAddress>().ok(), device.to_lowercase());
    let matches = |found_name: &str, identity: &vkhip::Identity| match address {
        Some(address) => identity.pci == Some(address),
        None => !name.is_empty() && found_name.to_lowercase().contains(&name),
    };
    // A small number is an index. A large one is part of a name, as 4090 is.
    let row = match device.parse::<usize>() {
        Ok(index) if index < 100 => (index < pairs.len()).then_some(index),
        _ => (pairs.iter().position(|pair| matches(&pair.hip.name, &pair.hip.identity)))
            .or_else(|| pairs.iter().position(|pair| matches(&pair.vulkan.name, &pair.vulkan.identity))),
    };
    row.map(|row| vec![row]).ok_or_else(|| {
        let rows: Vec<_> = pairs.iter().enumerate().map(|(row, pair)| format!("{row} ({})", pair.hip.name)).collect();
        let help = format!("use {}; `vkhip devices` has the details", rows.join(" or "));
        vkhip::Error::new(ErrorKind::NoDevice, format!("there is no device {device:?}"), help).into()
    })
}
