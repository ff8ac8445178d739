//! What changes during a run. A method sees its own struct; checkpoints and merges see tensors.

use crate::base::error::{Error, Result};
use crate::base::math::{matrix::Matrix, tensor::Tensor};

/// Any method's parameters and optimiser state, by name.
pub type Tensors = Vec<(&'static str, Tensor)>;

/// A struct of matrices. [`state!`] declares one.
pub trait State: Send + Sized {
    fn into_tensors(self) -> Tensors;
    fn from_tensors(tensors: Tensors) -> Result<Self>;
}

impl State for Tensors {
    fn into_tensors(self) -> Tensors {
        self
    }

    fn from_tensors(tensors: Tensors) -> Result<Self> {
        Ok(tensors)
    }
}

/// Declares a struct of `f32` matrices. Checkpoints store them under the fields' names.
macro_rules! state {
    ($(#[$doc:meta])* $name:ident { $($(#[$help:meta])* $field:ident),+ $(,)? }) => {
        $(#[$doc])*
        pub struct $name { $($(#[$help])* $field: $crate::base::math::matrix::Matrix),+ }

        impl $crate::train::run::State for $name {
            fn into_tensors(self) -> $crate::train::run::Tensors {
                vec![$((stringify!($field), $crate::base::math::tensor::Tensor::Floats(self.$field))),+]
            }

            fn from_tensors(mut tensors: $crate::train::run::Tensors) -> $crate::base::error::Result<Self> {
                Ok(Self { $($field: $crate::train::run::take_tensor(&mut tensors, stringify!($field))?),+ })
            }
        }
    };
}
pub(crate) use state;

pub fn take_tensor(tensors: &mut Tensors, name: &str) -> Result<Matrix> {
    let place = tensors.iter().position(|(own, _)| *own == name);
    let place = place.ok_or_else(|| Error::Data(format!("the model has no tensor {name}")))?;
    Ok(tensors.swap_remove(place).1.into_floats())
}

pub fn copy_of(tensors: &Tensors) -> Result<Tensors> {
    tensors.iter().map(|(name, matrix)| Ok((*name, matrix.try_clone()?))).collect()
}

/// The tensors of a method that knows their number and order.
pub fn unnamed<const N: usize>(tensors: Tensors) -> [Tensor; N] {
    let mut tensors = tensors.into_iter();
    std::array::from_fn(|_| tensors.next().expect("a method gets back the tensors that it made").1)
}
