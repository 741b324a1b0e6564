//! Finding NaN and infinity anywhere in a value. JSON would write both as null, without a word.

use serde::ser::{self, Error as _, Serialize};
use serde_json::Error;

/// Checks every float of a value. The error names the key of the first that is not finite.
pub(super) fn require_finite(value: &impl Serialize) -> Result<(), String> {
    serde_path_to_error::serialize(value, Finite)
        .map_err(|error| format!("{} is {}; use a finite number", error.path(), error.inner()))
}

/// A serializer that writes nothing, and fails on a float that is not finite.
struct Finite;

/// The methods for values that can hold no float.
macro_rules! accept {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

/// The methods for values that wrap one other value.
macro_rules! look_inside {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method<T>(self, $(_: $argument,)* inner: &T) -> Result<(), Error>
        where
            T: Serialize + ?Sized,
        {
            inner.serialize(self)
        }
    )*};
}

/// The methods that begin a value of several parts.
macro_rules! begin {
    ($($part:ident: $method:ident($($argument:ty),*);)*) => {$(
        type $part = Self;

        fn $method(self, $(_: $argument),*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

/// The traits through which the parts of a value then arrive.
macro_rules! check_parts {
    ($($part:ident: $($method:ident($($argument:ty),*)),+;)*) => {$(
        impl ser::$part for Finite {
            type Ok = ();
            type Error = Error;

            $(fn $method<T>(&mut self, $(_: $argument,)* part: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                part.serialize(Finite)
            })+

            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

impl ser::Serializer for Finite {
    type Ok = ();
    type Error = Error;

    fn serialize_f32(self, number: f32) -> Result<(), Error> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), Error> {
        if number.is_finite() { Ok(()) } else { Err(Error::custom(number)) }
    }

    accept! {
        serialize_bool(bool);
        serialize_i8(i8);
        serialize_i16(i16);
        serialize_i32(i32);
        serialize_i64(i64);
        serialize_u8(u8);
        serialize_u16(u16);
        serialize_u32(u32);
        serialize_u64(u64);
        serialize_char(char);
        serialize_str(&str);
        serialize_bytes(&[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(&'static str);
        serialize_unit_variant(&'static str, u32, &'static str);
    }

    look_inside! {
        serialize_some();
        serialize_newtype_struct(&'static str);
        serialize_newtype_variant(&'static str, u32, &'static str);
    }

    begin! {
        SerializeSeq: serialize_seq(Option<usize>);
        SerializeTuple: serialize_tuple(usize);
        SerializeTupleStruct: serialize_tuple_struct(&'static str, usize);
        SerializeTupleVariant: serialize_tuple_variant(&'static str, u32, &'static str, usize);
        SerializeMap: serialize_map(Option<usize>);
        SerializeStruct: serialize_struct(&'static str, usize);
        SerializeStructVariant: serialize_struct_variant(&'static str, u32, &'static str, usize);
    }
}

check_parts! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(&'static str);
    SerializeStructVariant: serialize_field(&'static str);
}
