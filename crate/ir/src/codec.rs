//! Copies the compiler's data from one instance of this program to another, such as from a page's wasm module to a
//! worker's, which has a memory of its own.
//!
//! Both sides run the very same code, so plain values travel as their bytes, and so do references to statics and
//! functions. That takes a fraction of the code that serde would, and a [`Message`] is of no use to anything else.

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::any::Any;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::Arc;

/// Values are taken from a message in the order in which they were put.
#[derive(Default)]
pub struct Message {
    /// The bytes include those of padding.
    pub bytes: Vec<MaybeUninit<u8>>,
    position: usize,
    /// A shared slice travels once, since copying a struct's [`Shape`](crate::Shape) at each use could take
    /// exponential time. This numbers those that were put, by their addresses.
    put_slices: FxHashMap<usize, usize>,
    taken_slices: Vec<Box<dyn Any>>,
}

impl Message {
    pub fn received(bytes: Vec<MaybeUninit<u8>>) -> Message {
        Message { bytes, ..Message::default() }
    }

    #[inline(never)]
    fn put_bytes(&mut self, from: *const MaybeUninit<u8>, size: usize) {
        // SAFETY: the callers in this file pass the address and size of a value.
        self.bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(from, size) });
    }

    #[inline(never)]
    fn take_bytes(&mut self, size: usize) -> *const MaybeUninit<u8> {
        self.position += size;
        self.bytes[self.position - size..self.position].as_ptr()
    }

    /// The value must refer to nothing but statics and functions.
    pub fn put_plain<T: Copy>(&mut self, value: &T) {
        self.put_bytes(std::ptr::from_ref(value).cast(), size_of::<T>());
    }

    /// # Safety
    /// The next thing in the message must be a `T`, from [`Message::put_plain`].
    pub unsafe fn take_plain<T: Copy>(&mut self) -> T {
        unsafe { self.take_bytes(size_of::<T>()).cast::<T>().read_unaligned() }
    }

    fn put_slice<T: Codec>(&mut self, items: &[T]) {
        items.len().put(self);
        if T::IS_PLAIN {
            self.put_bytes(items.as_ptr().cast(), size_of_val(items));
        } else {
            items.iter().for_each(|item| item.put(self));
        }
    }
}

pub trait Codec: Sized {
    /// A slice of such values is copied in one piece.
    const IS_PLAIN: bool = false;

    fn put(&self, message: &mut Message);

    /// # Safety
    /// The next thing in the message must be a `Self`, which an instance of this program has put there.
    unsafe fn take(message: &mut Message) -> Self;
}

/// Implements [`Codec`] for `plain` types, which are `Copy`, or for a `struct` or `enum` with these fields.
#[macro_export]
macro_rules! codec {
    (plain $($name:ty),*) => {$(
        impl $crate::codec::Codec for $name {
            const IS_PLAIN: bool = true;

            fn put(&self, message: &mut $crate::codec::Message) {
                message.put_plain(self);
            }

            unsafe fn take(message: &mut $crate::codec::Message) -> Self {
                unsafe { message.take_plain() }
            }
        }
    )*};
    (struct $name:ty { $($field:tt),* $(,)? }) => {
        impl $crate::codec::Codec for $name {
            fn put(&self, message: &mut $crate::codec::Message) {
                $($crate::codec::Codec::put(&self.$field, message);)*
            }

            unsafe fn take(message: &mut $crate::codec::Message) -> Self {
                unsafe { Self { $($field: $crate::codec::Codec::take(message)),* } }
            }
        }
    };
    // A variant's tag is the function that takes its fields.
    (enum $name:ty { $($variant:ident $(($item:ident))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl $crate::codec::Codec for $name {
            fn put(&self, message: &mut $crate::codec::Message) {
                use $crate::codec::{Codec, Message};
                match self {$(
                    Self::$variant $(($item))? $({ $($field),* })? => {
                        let take: unsafe fn(&mut Message) -> Self = |_message| {
                            $(let $item = unsafe { Codec::take(_message) };)?
                            $($(let $field = unsafe { Codec::take(_message) };)*)?
                            Self::$variant $(($item))? $({ $($field),* })?
                        };
                        message.put_plain(&take);
                        $($item.put(message);)?
                        $($($field.put(message);)*)?
                    }
                )*}
            }

            unsafe fn take(message: &mut $crate::codec::Message) -> Self {
                unsafe { message.take_plain::<unsafe fn(&mut $crate::codec::Message) -> Self>()(message) }
            }
        }
    };
}

codec!(plain bool, u8, u32, [u32; 3], u64, usize, f64, &'static str);

impl<T: Codec> Codec for Vec<T> {
    fn put(&self, message: &mut Message) {
        message.put_slice(self);
    }

    unsafe fn take(message: &mut Message) -> Self {
        let length = unsafe { usize::take(message) };
        let mut items = Vec::<T>::with_capacity(length);
        let start = items.as_mut_ptr();
        // SAFETY: the vector has room for the items, and either branch writes them all.
        unsafe {
            if T::IS_PLAIN {
                let size = length * size_of::<T>();
                message.take_bytes(size).copy_to_nonoverlapping(start.cast(), size);
            } else {
                (0..length).for_each(|at| start.add(at).write(T::take(message)));
            }
            items.set_len(length);
        }
        items
    }
}

impl<A: smallvec::Array<Item: Codec + Copy>> Codec for SmallVec<A> {
    fn put(&self, message: &mut Message) {
        message.put_slice(self);
    }

    unsafe fn take(message: &mut Message) -> Self {
        SmallVec::from(&unsafe { Vec::take(message) }[..])
    }
}

impl<K: EntityRef, V: Codec> Codec for PrimaryMap<K, V> {
    fn put(&self, message: &mut Message) {
        message.put_slice(self.values().as_slice());
    }

    unsafe fn take(message: &mut Message) -> Self {
        unsafe { Vec::take(message) }.into()
    }
}

impl<K: EntityRef + Codec> Codec for EntitySet<K> {
    fn put(&self, message: &mut Message) {
        self.iter().collect::<Vec<_>>().put(message);
    }

    unsafe fn take(message: &mut Message) -> Self {
        crate::order::gather(unsafe { Vec::take(message) })
    }
}

impl Codec for String {
    fn put(&self, message: &mut Message) {
        message.put_slice(self.as_bytes());
    }

    unsafe fn take(message: &mut Message) -> Self {
        unsafe { String::from_utf8_unchecked(Vec::take(message)) }
    }
}

impl Codec for Arc<str> {
    fn put(&self, message: &mut Message) {
        message.put_slice(self.as_bytes());
    }

    unsafe fn take(message: &mut Message) -> Self {
        unsafe { String::take(message) }.into()
    }
}

impl<T: Codec + 'static> Codec for Arc<[T]> {
    fn put(&self, message: &mut Message) {
        let address = self.as_ptr().addr();
        let number = message.put_slices.get(&address).copied();
        number.put(message);
        if number.is_none() {
            message.put_slice(self);
            message.put_slices.insert(address, message.put_slices.len());
        }
    }

    unsafe fn take(message: &mut Message) -> Self {
        if let Some(number) = unsafe { <Option<usize> as Codec>::take(message) } {
            return message.taken_slices[number].downcast_ref::<Self>().expect("it has one type").clone();
        }
        let slice = Self::from(unsafe { Vec::take(message) });
        message.taken_slices.push(Box::new(slice.clone()));
        slice
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Codec> Codec for $pointer<T> {
            fn put(&self, message: &mut Message) {
                T::put(self, message);
            }

            unsafe fn take(message: &mut Message) -> Self {
                $pointer::new(unsafe { T::take(message) })
            }
        }
    )*};
}
pointers!(Arc, Rc);

impl<T: Codec> Codec for Option<T> {
    fn put(&self, message: &mut Message) {
        self.is_some().put(message);
        self.iter().for_each(|value| value.put(message));
    }

    unsafe fn take(message: &mut Message) -> Self {
        unsafe { bool::take(message).then(|| T::take(message)) }
    }
}

impl<T: Codec, E: Codec> Codec for Result<T, E> {
    fn put(&self, message: &mut Message) {
        self.is_ok().put(message);
        match self {
            Ok(value) => value.put(message),
            Err(error) => error.put(message),
        }
    }

    unsafe fn take(message: &mut Message) -> Self {
        unsafe { if bool::take(message) { Ok(T::take(message)) } else { Err(E::take(message)) } }
    }
}

macro_rules! tuple {
    ($($index:tt $name:ident),*) => {
        impl<$($name: Codec),*> Codec for ($($name,)*) {
            fn put(&self, message: &mut Message) {
                $(self.$index.put(message);)*
            }

            unsafe fn take(message: &mut Message) -> Self {
                unsafe { ($($name::take(message),)*) }
            }
        }
    };
}
tuple!(0 A, 1 B);
tuple!(0 A, 1 B, 2 C);
tuple!(0 A, 1 B, 2 C, 3 D);
