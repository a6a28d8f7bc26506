//! Packs a program's global variables into one buffer, which the host passes after a kernel's own arguments.
//!
//! Each variable is an object of its own until it has its guards, so no access can leave one for another.

use crate::lower::pointers::FixedAddresses;
use crate::{Passed, Variant, View};
use rustc_hash::FxHashMap;
use webcl_ir::{
    Addressing, Argument, ArgumentKind, Module, Object, ObjectId, Qualifiers, Shape, Space, Storage,
};

/// Each variable starts at a multiple of this, so that it can be accessed as vectors.
const ALIGNMENT: u32 = 16;

/// Returns the offset of each variable in the buffer, and the buffer's size.
fn offsets(module: &Module) -> (FxHashMap<ObjectId, u32>, u32) {
    let mut offsets = FxHashMap::default();
    let mut size = 0;
    for (id, object) in &module.objects {
        if let Storage::Persistent { .. } = object.storage {
            offsets.insert(id, size);
            size += object.size.next_multiple_of(ALIGNMENT);
        }
    }
    (offsets, size)
}

/// Returns the variable that holds a byte of the buffer, and that byte's offset in it.
pub fn locate(module: &Module, byte: u32) -> Option<(&Object, u32)> {
    offsets(module).0.into_iter().find_map(|(id, start)| {
        let object = &module.objects[id];
        Some((object, byte.checked_sub(start).filter(|&offset| offset < object.size)?))
    })
}

pub fn exist_in(module: &Module) -> bool {
    module.objects.values().any(|object| matches!(object.storage, Storage::Persistent { .. }))
}

/// Returns what the buffer holds before the first launch.
pub fn initial_bytes(program: &Module) -> Vec<u8> {
    let (offsets, size) = offsets(program);
    let addresses = FixedAddresses::of(program).objects;
    let mut all = vec![0; size as usize];
    for (&id, &offset) in &offsets {
        let Storage::Persistent { bytes, relocations } = &program.objects[id].storage else { continue };
        let own = &mut all[offset as usize..][..bytes.len()];
        own.copy_from_slice(bytes);
        for relocation in relocations {
            let start = addresses.get(&relocation.object).map_or(0, |&(start, _)| start);
            let address = start.wrapping_add_signed(relocation.offset);
            own[relocation.at as usize..][..4].copy_from_slice(&address.to_le_bytes());
        }
    }
    all
}

/// Points each access to a variable at the buffer, and adds that to the kernel's arguments. If the variant does not
/// say how it is passed, it has a binding of its own.
pub(crate) fn pack(module: &mut Module, variant: &mut Variant) {
    let (offsets, size) = offsets(module);
    if size == 0 {
        return;
    }
    let kernel = &mut module.kernels[0];
    let arg = kernel.args.len() as u32;
    let span = kernel.span;
    let shape = Shape::Scalar { signed: false };
    let name = "program_variables";
    kernel.args.push(Argument {
        name: name.into(),
        type_name: String::new(),
        full_type_name: String::new(),
        qualifiers: Qualifiers::default(),
        span,
        kind: ArgumentKind::Pointer {
            space: Space::Global,
            element: None,
            element_size: size,
            is_const: false,
        },
        shape: shape.clone(),
    });
    variant.args.resize(kernel.args.len(), Passed::Buffer(View::of(arg)));
    let Passed::Buffer(View { memory, .. }) = variant.args[arg as usize] else {
        unreachable!("the host passes the variables as a buffer");
    };
    let storage = Storage::Buffer { arg, memory };
    let buffer =
        module.objects.push(Object { name: name.into(), span, space: Space::Global, size, shape, storage });
    for function in module.functions.values_mut() {
        function.body.walk_mut(&mut |inst| {
            if let Some(Addressing::Element { object, offset, .. }) =
                inst.op.access_mut().map(|access| &mut access.addressing)
                && let Some(start) = offsets.get(object)
            {
                *object = buffer;
                *offset += start;
            }
        });
    }
}
