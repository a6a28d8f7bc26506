void forwards(global int *p)
{
    while (*p)
        if (p[1]) goto done;
    p[2] = 1;
done:
    p[3] = 2;
}

void into_loop(global int *p)
{
    if (*p) goto inside;
    while (p[1]) {
        p[2] = 1;
inside:
        p[3] = 2;
    }
}

void backwards(global int *p)
{
again:
    if (--*p) goto again;
}

void falls_through(global int *p)
{
    switch (*p) {
    case 1: p[1] = 1;
    default: p[2] = 2;
    case 3: p[3] = 3; break;
    case 4:
    case 5: return;
    }
}
