//! Spans, loops, errors, and the lifetime of memory.

use gpucoll::*;

fn assert_refused(result: Result, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.status, Status::INVALID_ARGUMENT);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn iterators() -> Result {
    let ctx = Context::new()?;
    let read = |span| Array::<i32>::copy_of(&ctx, span)?.to_vec();
    let odd = Span::counting(1, 2, 4);
    assert_eq!(read(odd.slice(1..3).map(Op::MUL, 10))?, [30, 50]);
    assert_eq!(read(odd.map(Op::LT, 4))?, [1, 1, 0, 0]);
    assert_eq!(read(Span::from(&[1.5, -2.5]).cast())?, [1, -2]);
    assert_eq!(read(Span::from(&[7, 8, 9]).lookup(odd, Bounds::WRAP))?, [8, 7, 9, 8]);
    Ok(())
}

#[test]
fn a_struct_is_a_record() -> Result {
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Point(f32, u32);
    unsafe impl Element for Point {}

    let mut out = vec![Point(0.0, 0)];
    Context::new()?.gather(&[Point(1.5, 2), Point(3.5, 4)], &[1], Bounds::REPORT, &mut out)?;
    assert_eq!(out, [Point(3.5, 4)]);
    Ok(())
}

#[test]
fn a_live_count_feeds_the_next_call() -> Result {
    let ctx = Context::new()?;
    let (mut kept, mut count) = (Array::zeros(&ctx, 1000)?, Array::zeros(&ctx, 1)?);
    let numbers = Span::counting(1, 1, 1000);
    ctx.copy(numbers, &mut kept)?;
    ctx.select(numbers, numbers.compare(Op::LE, 100), &mut kept, &mut count)?;
    let (mut total, mut with_one_more) = (0, 0);
    ctx.reduce(kept.span().live(&count), Op::ADD, &mut total)?;
    ctx.reduce(kept.span().live_offsets(&count), Op::ADD, &mut with_one_more)?;
    assert_eq!((total, with_one_more), (5050, 5151));
    Ok(())
}

#[test]
fn bad_arguments_name_their_cause() -> Result {
    let ctx = Context::new()?;
    let mut out = [0; 2];
    assert_refused(ctx.copy(&[1, 2, 3], &mut out), "`out` has 2 elements, but needs 3");
    assert_refused(ctx.copy(Span::from(&[1]).slice(1..3), &mut out), "gpucoll_slice");
    assert_refused(ctx.select(&[1], &[1], &mut out, &mut [0u64; 0]), "`count`");
    assert_refused(ctx.for_each(1, "a\0").run(), "`body` holds a zero byte");
    assert_refused(ctx.for_each(1, "y[i] = 1").run(), "line 1, column 1");
    assert_eq!(out, [0, 0]);
    assert_eq!(Array::<u8>::zeros(&ctx, 1 << 61).unwrap_err().status, Status::OUT_OF_MEMORY);
    Ok(())
}

#[test]
fn a_body_cannot_write_what_is_shared() -> Result {
    let ctx = Context::new()?;
    let bytes = vec![0u8];
    // To the library, the second is an array of C's bools.
    for span in [Span::from(&bytes), Span::from(&bytes).compare(Op::NE, 0)] {
        assert_refused(ctx.for_each(1, "x[i] = 1").input("x", span).run(), "`x` is written");
    }
    assert_eq!(bytes, [0]);
    Ok(())
}

#[test]
fn a_queued_fault_is_not_lost() -> Result {
    let ctx = Context::new()?;
    let (table, mut out) = (Array::<u32>::zeros(&ctx, 1)?, Array::zeros(&ctx, 1)?);
    let queued = ctx.gather(&table, Span::constant(7, 1), Bounds::REPORT, &mut out);
    assert_eq!(queued.is_ok(), ctx.backend() == Backend::CUDA);
    assert_eq!(queued.and_then(|()| out.to_vec()).unwrap_err().status, Status::OUT_OF_RANGE);
    ctx.sync()
}

#[test]
fn memory_outlasts_the_calls_on_it() -> Result {
    const COUNT: u64 = 1 << 20;
    let ctx = Context::new()?;
    let mut total = Array::<u64>::zeros(&ctx, 1)?;
    for _ in 0..4 {
        let host: Vec<u64> = (0..COUNT).collect();
        let array = Array::copy_of(&ctx, &host)?;
        let mut set = HashSet::new(&ctx, COUNT)?;
        std::mem::forget(
            ctx.for_each(COUNT, "t += x[i]").input("x", &host).output("t", &mut total),
        );
        drop(host);
        set.insert_batch(&array, (), ())?;
        let sum = ctx.for_each(COUNT, "t += x[i] + y[i]").input("x", &array).input("y", set.keys());
        sum.output("t", &mut total).run()?;
    }
    drop(ctx);
    assert_eq!(total.to_vec()?, [4 * COUNT * (COUNT - 1)]);
    Ok(())
}

#[test]
fn threads_share_a_set() -> Result {
    let mut set = HashSet::new(&Context::new()?, 4)?;
    set.insert_batch(&[10, 20, 30, 40], (), ())?;
    let (set, mut ids) = (&set, [0; 4]);
    std::thread::scope(|scope| {
        for (key, id) in [40, 30, 20, 5].into_iter().zip(&mut ids) {
            scope.spawn(move || set.find_batch(&[key], id).unwrap());
        }
    });
    assert_eq!(ids, [3, 2, 1, -1]);
    Ok(())
}
