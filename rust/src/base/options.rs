//! How a set of options is declared: once, with each one's type, default and description.

/// What the builder of an option of type `T` takes: a `T`, the value inside an `Option`, a `&str`
/// for a `String`, or an array for a list.
pub trait Given<T> {
    /// The option's value.
    fn value(self) -> T;
}

impl<T> Given<T> for T {
    fn value(self) -> T {
        self
    }
}

impl<T> Given<Option<T>> for T {
    fn value(self) -> Option<T> {
        Some(self)
    }
}

impl Given<Option<String>> for &str {
    fn value(self) -> Option<String> {
        Some(self.into())
    }
}

impl<T, Item: Into<T>, const N: usize> Given<Vec<T>> for [Item; N] {
    fn value(self) -> Vec<T> {
        self.map(Into::into).into()
    }
}

impl<T, Item: Into<T>, const N: usize> Given<Option<Vec<T>>> for [Item; N] {
    fn value(self) -> Option<Vec<T>> {
        Some(self.map(Into::into).into())
    }
}

/// Declares a struct with `new`, `Default` and a builder for each field. Fields in a second pair of
/// braces get no builder.
macro_rules! options {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $help:literal])+ $(#[serde($($serde:tt)*)])? $field:ident: $type:ty $(= $default:expr)?,)*
    } $({ $($(#[$own_meta:meta])* $own:ident: $own_type:ty,)* })?) => {
        $(#[$meta])*
        pub struct $name {
            $($(#[serde($($serde)*)])? pub(crate) $field: $type,)*
            $($($(#[$own_meta])* pub(crate) $own: $own_type,)*)?
        }

        #[allow(clippy::derivable_impls, reason = "only some sets have defaults of their own")]
        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($field: $crate::base::options::options!(@default $($default)?),)*
                    $($($own: Default::default(),)*)?
                }
            }
        }

        impl $name {
            /// The defaults.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[doc = $help])+
            pub fn $field(self, $field: impl $crate::base::options::Given<$type>) -> Self {
                Self { $field: $field.value(), ..self }
            })*
        }
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}
pub(crate) use options;
