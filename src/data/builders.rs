//! The `with_*` methods of configuration structs.

/// Writes a `with_field(self, value) -> Self` method for each `with_field: field: Type`.
macro_rules! builders {
    ($($method:ident: $field:ident: $type:ty),+ $(,)?) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $method(mut self, $field: $type) -> Self {
            self.$field = $field;
            self
        }
    )+};
}
pub(crate) use builders;
