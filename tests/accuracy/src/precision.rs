//! The three float types. A value of any of them is held in an `f64`.

use half::f16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    Half,
    #[default]
    Float,
    Double,
}

impl Precision {
    /// Picks the option for this type. The options are for `half`, `float` and `double`.
    pub fn choose<T: Copy>(self, options: [T; 3]) -> T {
        options[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.choose(["half", "float", "double"])
    }

    pub fn bits(self) -> u32 {
        self.choose([16, 32, 64])
    }

    /// Gives the number of bits after the point.
    pub fn fraction(self) -> u32 {
        self.choose([10, 23, 52])
    }

    /// Gives the exponent's bias, which is also the greatest exponent.
    pub fn bias(self) -> i32 {
        self.choose([15, 127, 1023])
    }

    pub fn smallest_normal(self) -> f64 {
        self.decode(1 << self.fraction())
    }

    pub fn largest(self) -> f64 {
        self.step(f64::INFINITY, -1)
    }

    /// Gives the bits of the nearest value.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            // `from_f64` may round twice, so it is given a value that needs no rounding.
            Precision::Half if x.is_finite() => {
                let unit = self.ulp(x.abs().next_up());
                f16::from_f64((x / unit).round_ties_even() * unit).to_bits().into()
            }
            Precision::Half => f16::from_f64(x).to_bits().into(),
            Precision::Float => (x as f32).to_bits().into(),
            Precision::Double => x.to_bits(),
        }
    }

    /// Takes only the low bits. Every NaN is quiet.
    pub fn decode(self, bits: u64) -> f64 {
        let x = match self {
            Precision::Half => f16::from_bits(bits as u16).into(),
            Precision::Float => f32::from_bits(bits as u32).into(),
            Precision::Double => f64::from_bits(bits),
        };
        if x.is_nan() { f64::NAN.copysign(x) } else { x }
    }

    pub fn round(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    /// Gives the value that is `places` representable values further from zero.
    pub fn step(self, x: f64, places: i64) -> f64 {
        self.decode(self.encode(x).wrapping_add_signed(places))
    }

    /// Gives the gap between the values around this magnitude. At a power of two it is the gap below.
    pub fn ulp(self, size: f64) -> f64 {
        let size = size.next_down().clamp(self.smallest_normal(), libm::ldexp(1.0, self.bias()));
        f64::from_bits(size.to_bits() & (0x7ff << 52)) / (1u64 << self.fraction()) as f64
    }
}
