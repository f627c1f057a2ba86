//! The `with_*` methods of configuration structs. Burn's `Config` derive also writes such methods, but it makes each
//! field a required key of the JSON, so a model that was saved before a field was added would no longer open.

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
