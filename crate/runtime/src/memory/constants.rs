//! Enums whose values have OpenCL's numbers and names.

macro_rules! constants {
    ($type:ident { $($variant:ident $name:literal $number:literal,)* }) => {
        /// A cast to `u32` gives OpenCL's number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type {
            $($variant = $number,)*
        }

        impl $type {
            pub const ALL: &[$type] = &[$($type::$variant,)*];

            pub fn from_number(number: u32) -> Option<$type> {
                Self::ALL.iter().copied().find(|&value| value as u32 == number)
            }

            /// Gives the last part of the name of OpenCL's constant.
            pub fn name(self) -> &'static str {
                match self {
                    $($type::$variant => $name,)*
                }
            }

            /// Finds the value with this `name`, in any case.
            pub fn from_name(name: &str) -> Option<$type> {
                Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
            }
        }
    };
}
pub(crate) use constants;
