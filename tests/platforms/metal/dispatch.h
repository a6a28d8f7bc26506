// What a compiled shader and the program that dispatches it know of each other.

#pragma once

/// Memory that a parameter of any type can refer to.
struct Memory {
  char *bytes;
  template <class T> operator T &() const { return *reinterpret_cast<T *>(bytes); }
};

struct Invocation {
  /// The index is the binding's number.
  Memory *buffers;
  /// Each of the entry point's workgroup variables has one of these.
  Memory *variables;
  unsigned local_index;
  unsigned local_id[3], group_id[3], global_id[3], group_count[3];
};

extern const unsigned workgroup_size[3];
void invoke(const Invocation &);
