// Work-items come in groups. Change the sizes in the form, and
// see how the ids follow.

kernel void hello(void)
{
    printf("work-item %u is number %u of group %u\n",
           get_global_id(0), get_local_id(0), get_group_id(0));
}
