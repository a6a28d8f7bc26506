//! Runs the compiler on another thread, which shares no memory with this one.

use std::pin::Pin;
use webcl_ir::codec::{Codec, Message};

/// There is no reply if the thread could not be started or has failed. The caller then does the work itself.
pub type Reply = Pin<Box<dyn Future<Output = Option<Message>>>>;

/// # Safety
/// A reply must be what [`serve`] gives for the request, in an instance of this very program.
pub unsafe trait CompilerThread {
    fn call(&self, request: Message) -> Reply;
    /// Tells whether the host has kept this thread so busy that no reply could reach it for a long time.
    fn is_starved(&self) -> bool;
}

/// A request starts with such a function, which takes the rest and puts the reply.
type Server = unsafe fn(&mut Message, &mut Message);

/// # Safety
/// The request must be one that an instance of this very program gave to [`CompilerThread::call`].
pub unsafe fn serve(mut request: Message) -> Message {
    let mut reply = Message::default();
    unsafe { request.take_plain::<Server>()(&mut request, &mut reply) };
    reply
}

/// Calls `work` on the thread or, without one, at once.
pub async fn run<A: Codec, R: Codec>(thread: Option<&dyn CompilerThread>, work: fn(&A) -> R, args: A) -> R {
    let Some(thread) = thread else { return work(&args) };
    let server: Server = |request, reply| {
        // SAFETY: these are put below.
        let (work, args) = unsafe { (request.take_plain::<fn(&A) -> R>(), A::take(request)) };
        work(&args).put(reply);
    };
    let mut request = Message::default();
    request.put_plain(&server);
    request.put_plain(&work);
    args.put(&mut request);
    match thread.call(request).await {
        // SAFETY: the server above has put it.
        Some(mut reply) => unsafe { R::take(&mut reply) },
        None => work(&args),
    }
}
