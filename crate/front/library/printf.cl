// What `printf` sends for a `%s` whose string is known only at run time: its first 127 characters. The last of
// them become "..." if there are more.
#builtin S=constant,global,local,private
ulong16 __text(const S char *text) {
    ulong words[16] = {0};
    uint length = 0;
    for (; length < 127 && text[length]; length++) words[length / 8] |= (ulong)(uchar)text[length] << length % 8 * 8;
    if (length == 127 && text[length]) words[15] = words[15] & 0xffffffff | 0x2e2e2eUL << 32;
    return vload16(0, words);
}
