//! Whole numbers that survive every format.

/// In a text format it becomes a string once it is too large for JavaScript to hold exactly. That
/// suits TOML too, which has no room for the upper half of a `u64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wide<T = u64>(pub T);

#[cfg(feature = "serde")]
mod serialized {
    use super::Wide;
    use alloc::string::String;
    use core::{fmt::Display, str::FromStr};
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a whole number")]
    enum Written<T> {
        Number(T),
        Digits(String),
    }

    impl<T: Copy + Into<i128> + Display + Serialize> Serialize for Wide<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            if serializer.is_human_readable() && self.0.into().abs() >= 1 << f64::MANTISSA_DIGITS {
                serializer.collect_str(&self.0)
            } else {
                self.0.serialize(serializer)
            }
        }
    }

    impl<'de, T: Deserialize<'de> + FromStr<Err: Display>> Deserialize<'de> for Wide<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            if !deserializer.is_human_readable() {
                return T::deserialize(deserializer).map(Self);
            }
            match Written::deserialize(deserializer)? {
                Written::Number(number) => Ok(Self(number)),
                Written::Digits(digits) => digits.parse().map(Self).map_err(D::Error::custom),
            }
        }
    }
}
