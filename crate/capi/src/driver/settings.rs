//! What the environment asks of the driver. `docs/driver.md` lists the variables.

use std::str::FromStr;
use webcl_runtime::Device;

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Both,
    Gpu,
    Cpu,
}

impl FromStr for Shown {
    type Err = ();

    fn from_str(text: &str) -> Result<Shown, ()> {
        match text.to_ascii_lowercase().as_str() {
            "gpu" => Ok(Shown::Gpu),
            "cpu" => Ok(Shown::Cpu),
            _ => Err(()),
        }
    }
}

pub struct Settings {
    pub devices: Shown,
    pub adapter: Option<usize>,
    pub is_portable: bool,
    pub sanitizes: bool,
    pub logs_errors: bool,
    pub caches_code: bool,
    pub budget: f64,
}

impl Settings {
    /// An error names the variable that is wrong.
    pub fn read() -> Result<Settings, String> {
        Ok(Settings {
            devices: variable("WEBCL_DEVICE", "`gpu` or `cpu`", |_| true)?.unwrap_or(Shown::Both),
            adapter: variable("WEBCL_ADAPTER", "a number from `webcl devices`", |_| true)?,
            is_portable: switch("WEBCL_PORTABLE")?,
            sanitizes: switch("WEBCL_SANITIZE")?,
            logs_errors: switch("WEBCL_LOG")?,
            caches_code: !switch("WEBCL_NO_CACHE")?,
            budget: variable("WEBCL_BUDGET", "a number of seconds above 0", |&seconds| {
                Device::check_budget(seconds).is_ok()
            })?
            .unwrap_or(f64::INFINITY),
        })
    }
}

fn switch(name: &str) -> Result<bool, String> {
    Ok(variable(name, "0 or 1", |&value: &u8| value <= 1)? == Some(1))
}

/// An empty variable counts as unset.
fn variable<T: FromStr>(name: &str, expected: &str, is_valid: fn(&T) -> bool) -> Result<Option<T>, String> {
    let text = super::system::variable(name);
    if text.trim().is_empty() {
        return Ok(None);
    }
    let parsed = text.trim().parse().ok().filter(is_valid);
    parsed.map(Some).ok_or_else(|| format!("{name} must be {expected}, not {text:?}"))
}
