#define LID ((int)get_local_id(0))
#define NOTE(v) (*sum = (*sum ^ *sum >> 15) * 0x9e3779b1u + (uint)(v))
#ifdef ALONE
#define SYNC(fence)
#define PEER(step) LID
#define LEADER true
#else
#define SYNC(fence) barrier(fence)
#define PEER(step) ((LID + step) % GROUP)
#define LEADER (LID == 0)
#endif
