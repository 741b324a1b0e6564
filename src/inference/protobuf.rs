//! What is read from an ONNX file without ONNX Runtime, by the field numbers of onnx.proto.
//!
//! ONNX Runtime would look for external weights in the working directory, and they would be in
//! neither the network's hash nor a trial's copy of it. It has no call that lists them.

/// The messages through which a tensor can be reached.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    /// The whole file, which onnx.proto calls `ModelProto`.
    File,
    Function,
    Graph,
    Node,
    Attribute,
    SparseTensor,
    Tensor,
}

/// A tensor's field `data_location`.
const DATA_LOCATION: u64 = 14;
/// The location of a tensor whose data are in another file.
const EXTERNAL: u64 = 1;

enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

impl Message {
    /// The kind of message in one of this message's fields, if that kind can hold a tensor.
    fn within(self, field_number: u64) -> Option<Self> {
        match (self, field_number) {
            (Self::File, 25) => Some(Self::Function),
            (Self::File, 7) | (Self::Attribute, 6 | 11) => Some(Self::Graph),
            (Self::Graph, 1) | (Self::Function, 7) => Some(Self::Node),
            (Self::Node, 5) | (Self::Function, 11) => Some(Self::Attribute),
            (Self::Graph, 15) | (Self::Attribute, 22 | 23) => Some(Self::SparseTensor),
            (Self::Graph, 5) | (Self::Attribute, 5 | 10) | (Self::SparseTensor, 1 | 2) => {
                Some(Self::Tensor)
            }
            _ => None,
        }
    }
}

/// Whether any tensor of a network, in any graph, attribute or function, has its data in another file.
/// Bytes that are no protocol buffer are left for ONNX Runtime to refuse.
pub(super) fn has_external_weights(onnx: &[u8]) -> bool {
    let mut pending = vec![(Message::File, onnx)];
    while let Some((message, mut bytes)) = pending.pop() {
        while let Some((number, field)) = take_field(&mut bytes) {
            match field {
                Field::Number(EXTERNAL)
                    if message == Message::Tensor && number == DATA_LOCATION =>
                {
                    return true;
                }
                Field::Number(_) => {}
                Field::Bytes(inner) => {
                    if let Some(inner_message) = message.within(number) {
                        pending.push((inner_message, inner));
                    }
                }
            }
        }
    }
    false
}

/// The names of a network's inputs. Reading a condition needs them, and loads no runtime.
pub(crate) fn input_names(onnx: &[u8]) -> Vec<String> {
    const GRAPH_OF_FILE: u64 = 7;
    const INPUT_OF_GRAPH: u64 = 11;
    const NAME_OF_INPUT: u64 = 1;
    fields_numbered(onnx, GRAPH_OF_FILE)
        .flat_map(|graph| fields_numbered(graph, INPUT_OF_GRAPH))
        .flat_map(|input| fields_numbered(input, NAME_OF_INPUT))
        .map(|name| String::from_utf8_lossy(name).into_owned())
        .collect()
}

/// The bytes of each of a message's fields that has this number.
fn fields_numbered(mut message: &[u8], wanted: u64) -> impl Iterator<Item = &[u8]> {
    let fields = std::iter::from_fn(move || take_field(&mut message));
    fields.filter_map(move |(number, field)| match field {
        Field::Bytes(bytes) if number == wanted => Some(bytes),
        _ => None,
    })
}

/// Takes the next field, with its number, from the front of a message.
fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<(u64, Field<'a>)> {
    let key = take_varint(bytes)?;
    let number = key >> 3;
    let wire_type = key & 7;
    let length = match wire_type {
        0 => return Some((number, Field::Number(take_varint(bytes)?))),
        1 => 8,
        2 => usize::try_from(take_varint(bytes)?).ok()?,
        5 => 4,
        _ => return None,
    };
    Some((number, Field::Bytes(bytes.split_off(..length)?)))
}

/// A whole number is written seven bits to a byte, the lowest first. The eighth bit says that more follow.
fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().position(|byte| byte & 0x80 == 0)?;
    let digits = bytes.split_off(..=last)?;
    Some(digits.iter().rfold(0, |value, digit| value << 7 | u64::from(digit & 0x7f)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_shipped_network_has_weights_outside() {
        for (name, onnx) in crate::inference::SHIPPED {
            assert!(!has_external_weights(onnx), "{name}");
        }
    }

    #[test]
    fn a_graphs_tensor_with_an_external_location_is_found() {
        // Field 7 of the file holds field 5 of the graph, which holds the tensor's field 14.
        let file = |location: u8| [7 << 3 | 2, 4, 5 << 3 | 2, 2, 14 << 3, location];
        assert!(has_external_weights(&file(1)));
        assert!(!has_external_weights(&file(0)));
    }
}
