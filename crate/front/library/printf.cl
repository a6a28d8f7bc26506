// Measures a string that `printf` is given at run time, up to the precision of its `%s`.
#builtin S=generic,constant
uint __string_length(const S char *text, uint limit) {
    uint length = 0;
    while (length < limit && text[length]) length++;
    return length;
}
