//! The kinds of number that an array may hold.

use bytemuck::{Pod, pod_read_unaligned};
use half::{bf16, f16};

/// An element type that can be shown.
pub trait Element: Pod {
    /// The element's kind of number. The two must have the same size.
    const NUMBER: Number;
}

macro_rules! numbers {
    ($($variant:ident = $type:ident),*) => {
        /// The type of an array's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Number {
            /// A byte that is true unless it is 0.
            Bool,
            $(#[doc = concat!("`", stringify!($type), "`.")] $variant),*
        }

        impl Number {
            /// The size of one number, in bytes.
            pub const fn bytes(self) -> usize {
                match self {
                    Number::Bool => 1,
                    $(Number::$variant => size_of::<$type>()),*
                }
            }

            pub(super) fn name(self) -> &'static str {
                match self {
                    Number::Bool => "bool",
                    $(Number::$variant => stringify!($type)),*
                }
            }

            /// Formats the value in `bytes`, with enough digits to tell it from every other value.
            pub(super) fn exact(self, bytes: &[u8]) -> String {
                match self {
                    Number::Bool => (bytes[0] != 0).to_string(),
                    $(Number::$variant => format!("{:?}", pod_read_unaligned::<$type>(bytes))),*
                }
            }
        }

        $(impl Element for $type {
            const NUMBER: Number = Number::$variant;
        })*
    };
}

impl Number {
    pub(super) fn is_integer(self) -> bool {
        !matches!(self, Number::Bool | Number::F16 | Number::Bf16 | Number::F32 | Number::F64)
    }

    /// The value of a colour's channel at its brightest.
    pub(super) fn full_level(self) -> f64 {
        if self.is_integer() { 255.0 } else { 1.0 }
    }
}

// The order must match the enum in `element.hip`.
numbers!(
    U8 = u8,
    I8 = i8,
    U16 = u16,
    I16 = i16,
    F16 = f16,
    Bf16 = bf16,
    F32 = f32,
    U32 = u32,
    I32 = i32,
    U64 = u64,
    I64 = i64,
    F64 = f64
);
