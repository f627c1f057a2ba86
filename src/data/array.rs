//! Flat arrays that live in memory or in a mapped file.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use memmap2::Mmap;
use rayon::prelude::*;

/// A stretch of a mapped file.
#[derive(Clone, Debug)]
pub(crate) struct Mapped {
    pub file: Arc<Mmap>,
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Array<T> {
    Owned(Vec<T>),
    /// Its length and alignment were checked against `T`.
    Mapped(Mapped),
}

impl<T: Pod> Array<T> {
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Self::Mapped(_) = self {
            *self = Self::Owned(self.to_vec());
        }
        match self {
            Self::Owned(values) => values,
            Self::Mapped(_) => unreachable!("copied above"),
        }
    }
}

impl<T> Default for Array<T> {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(values)
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::Owned(Vec::from_iter(values))
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            Self::Mapped(mapped) => bytemuck::cast_slice(&mapped.file[mapped.bytes.clone()]),
        }
    }
}

/// Whether each of `indices` is a place among `count` things.
pub(crate) fn all_below(indices: &[u32], count: usize) -> bool {
    let largest = indices.par_chunks(1 << 16).filter_map(|indices| indices.iter().copied().max()).max();
    largest.is_none_or(|largest| (largest as usize) < count)
}

/// One array of a [`Columns`] value.
pub(crate) struct Column<'a> {
    pub name: String,
    pub alignment: usize,
    pub bytes: &'a [u8],
}

/// A value made of named flat arrays, which is how it is saved and mapped back.
pub(crate) trait Columns: Sized {
    fn list<'a>(&'a self, name: &str, columns: &mut Vec<Column<'a>>);
    /// `None` where an array is missing, or holds what no value of this type could.
    fn map(name: &str, find: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self>;
}

impl<T: Pod> Columns for Array<T> {
    fn list<'a>(&'a self, name: &str, columns: &mut Vec<Column<'a>>) {
        columns.push(Column { name: name.into(), alignment: align_of::<T>(), bytes: bytemuck::cast_slice(self) });
    }

    fn map(name: &str, find: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self> {
        let mapped = find(name)?;
        bytemuck::try_cast_slice::<u8, T>(mapped.file.get(mapped.bytes.clone())?).ok()?;
        Some(Self::Mapped(mapped))
    }
}

impl<T: Columns> Columns for Arc<T> {
    fn list<'a>(&'a self, name: &str, columns: &mut Vec<Column<'a>>) {
        T::list(self, name, columns);
    }

    fn map(name: &str, find: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self> {
        T::map(name, find).map(Self::new)
    }
}

/// Arrays that an earlier format lacks.
impl<T: Columns> Columns for Option<T> {
    fn list<'a>(&'a self, name: &str, columns: &mut Vec<Column<'a>>) {
        self.iter().for_each(|value| value.list(name, columns));
    }

    fn map(name: &str, find: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self> {
        Some(T::map(name, find))
    }
}

/// What is worked out at first use is saved once it has been.
impl<T: Columns> Columns for OnceLock<T> {
    fn list<'a>(&'a self, name: &str, columns: &mut Vec<Column<'a>>) {
        self.get().inspect(|value| value.list(name, columns));
    }

    fn map(name: &str, find: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self> {
        Some(T::map(name, find).map(Self::from).unwrap_or_default())
    }
}

/// Implements [`Columns`] for a struct. The field names become part of the model folder's format, unless `=` gives
/// what follows the struct's own name instead. A method named after `if` says whether the mapped arrays agree with one another.
macro_rules! columns {
    (@name $name:ident, $field:ident) => { &format!("{}.{}", $name, stringify!($field)) };
    (@name $name:ident, $field:ident, $rest:literal) => { &format!("{}{}", $name, $rest) };
    ($type:ident $(<$item:ident>)? { $($field:ident $(= $rest:literal)?),+ } $(if $is_sound:ident)?) => {
        impl$(<$item: bytemuck::Pod>)? $crate::data::Columns for $type$(<$item>)? {
            fn list<'a>(&'a self, name: &str, columns: &mut Vec<$crate::data::Column<'a>>) {
                $($crate::data::Columns::list(&self.$field, columns!(@name name, $field $(, $rest)?), columns);)+
            }

            fn map(name: &str, find: &dyn Fn(&str) -> Option<$crate::data::Mapped>) -> Option<Self> {
                Some(Self { $($field: $crate::data::Columns::map(columns!(@name name, $field $(, $rest)?), find)?),+ })
                    $(.filter(Self::$is_sound))?
            }
        }
    };
}
pub(crate) use columns;
