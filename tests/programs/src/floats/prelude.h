// The helpers of generated float expressions. The program defines the type T and its LITERAL first.

#define OFTEN(name, operator) \
    T name##_often(T value, T step, int times) { \
        for (int i = 0; i < times; i++) value = value operator step; \
        return value; \
    }
OFTEN(add, +)
OFTEN(subtract, -)
OFTEN(multiply, *)
OFTEN(divide, /)

T element(T value) {
    T array[3] = { 0 };
    array[get_global_id(0) % 3] = value;
    return array[get_global_id(0) / 3 % 3];
}

// A driver can pass the stored value straight to the load.
T through_memory(global T *cell, T value) {
    *cell = value;
    return *cell;
}
#define reload(value) through_memory(scratch + get_global_id(0), value)
