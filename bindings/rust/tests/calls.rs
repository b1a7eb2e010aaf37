//! Each method reaches its C function with its arguments in their places.

use gpucoll::*;

#[test]
fn the_crate_has_the_librarys_version() {
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn contexts_describe_themselves() -> Result {
    let cpu = Context::on(Backend::CPU, 0)?;
    assert_eq!((cpu.backend(), &cpu.name()[..3]), (Backend::CPU, "CPU"));
    let past_the_last = Context::on(Backend::CUDA, device_count());
    assert_eq!(past_the_last.unwrap_err().status, Status::NO_DEVICE);
    cpu.trim()
}

#[test]
fn moves() -> Result {
    let ctx = Context::new()?;
    let (mut out, mut count) = ([0; 3], 0);
    ctx.zip(&[5, 7, 9], Op::SUB, &[1, 2, 3], &mut out)?;
    assert_eq!(out, [4, 5, 6]);
    ctx.gather(&[10, 20], &[1, 5, 0], Bounds::ZERO, &mut out)?;
    assert_eq!(out, [20, 0, 10]);
    ctx.scatter(&[7, 8], &[2, 0], &mut out)?;
    assert_eq!(out, [8, 0, 7]);
    ctx.select(&[3, 1, 4], Span::flags(&[true, false, true]), &mut out, &mut count)?;
    assert_eq!((out, count), ([3, 4, 7], 2));

    let (mut offsets, mut owners) = ([0; 3], [0; 3]);
    ctx.runs(&[7, 7, 2], &mut out, &mut offsets, &mut owners, ())?;
    assert_eq!((out, offsets, owners), ([7, 2, 7], [0, 2, 3], [0, 0, 1]));
    ctx.repeat(&[2, 0, 1], &mut owners, &mut out, &mut count)?;
    assert_eq!((owners, out, count), ([0, 0, 2], [0, 1, 0], 3));
    Ok(())
}

#[test]
fn scans() -> Result {
    let ctx = Context::new()?;
    let (x, mut out, mut totals, mut total) = ([3, 1, 4, 1], [0; 4], [0; 2], 0i64);
    ctx.scan(&x, Op::ADD, ScanMode::EXCLUSIVE, &[10], &mut out, &mut totals)?;
    assert_eq!((out, totals), ([10, 13, 14, 18], [19, 0]));
    ctx.scan_groups(&x, 2, Op::ADD, ScanMode::INCLUSIVE, (), &mut out, &mut totals)?;
    assert_eq!((out, totals), ([3, 4, 4, 5], [4, 5]));
    ctx.scan_segments(&x, &[0, 3, 4], Op::MAX, ScanMode::INCLUSIVE, (), &mut out, &mut totals)?;
    assert_eq!((out, totals), ([3, 3, 4, 1], [4, 1]));
    ctx.scan_affine(Span::constant(2, 4), &x, (), &[1], &mut out)?;
    assert_eq!(out, [5, 11, 26, 53]);
    ctx.reduce(&x, Op::MUL, &mut total)?;
    let mut votes = [9; 2];
    ctx.vote_groups(&[0, 0, 1, 0], 2, Vote::ANY, &mut votes)?;
    assert_eq!((total, votes), (12, [0, 1]));
    Ok(())
}

#[test]
fn order() -> Result {
    let ctx = Context::new()?;
    let (keys, mut sorted, mut places, mut two) = ([4, 2, 9, 4], [0; 4], [0; 4], [0; 2]);
    ctx.sort_segments(&keys, &[0, 3, 4], Order::DESCENDING, &mut sorted, &mut places)?;
    assert_eq!((sorted, places), ([9, 4, 2, 4], [2, 0, 1, 3]));
    ctx.top(&keys, (), 2, Order::ASCENDING, &mut two, &mut places)?;
    assert_eq!((two, &places[..2]), ([2, 4], &[1, 0][..]));
    let mut offsets = [0; 4];
    ctx.partition(&[2, 0, 2, 1], &mut sorted, &mut places, &mut offsets)?;
    assert_eq!((sorted, places, offsets), ([1, 3, 0, 2], [2, 0, 3, 1], [0, 1, 2, 4]));

    ctx.sort(&keys, &mut sorted, ())?;
    ctx.search(&sorted, &[4, 5], &mut two)?;
    assert_eq!(two, [1, -1]);
    ctx.search_bound(&sorted, &[4, 1], Side::RIGHT, &mut two)?;
    assert_eq!(two, [3, 0]);
    ctx.search_rows(&sorted, &[4, 4], 2, &mut two)?;
    assert_eq!(two, [1, 0]);
    ctx.search_bound_rows(&sorted, &[5, 5], 2, Side::LEFT, &mut two)?;
    assert_eq!(two, [2, 1]);
    Ok(())
}

#[test]
fn rows() -> Result {
    let ctx = Context::new()?;
    let (rows, mut out) = ([1.0, 2.0, 10.0, 20.0], [0.0; 4]);
    ctx.reduce_rows(&rows, 2, &[1, 0, 0], &[1.0, 2.0, 3.0], &[0, 2, 3], Op::ADD, &mut out)?;
    assert_eq!(out, [12.0, 24.0, 3.0, 6.0]);
    ctx.scatter_reduce_rows(&rows, 2, &[1, 1], Op::ADD, &mut out)?;
    assert_eq!(out, [12.0, 24.0, 14.0, 28.0]);
    Ok(())
}

#[test]
fn hash_sets() -> Result {
    let ctx = Context::new()?;
    let (mut set, mut twin) = (HashSet::new(&ctx, 1)?, HashSet::new(&ctx, 0)?);
    let (keys, mut ids, mut flags) = ([[7u8, 0, 1], [2, 0, 0], [7, 0, 1]], [0; 3], [0; 3]);
    assert_eq!(set.insert_batch(&keys, (), ()).unwrap_err().status, Status::OVERFLOW);
    set.insert_growing(&keys, &mut ids, &mut flags)?;
    assert_eq!((ids, flags), ([0, 1, 0], [1, 1, 0]));
    set.erase_batch(&keys[..1], ())?;
    twin.copy(&set)?;
    twin.find_batch(&keys, &mut ids)?;
    assert_eq!((ids, twin.length()?, twin.usage()?.used), ([-1, 1, -1], 2, 1));

    let mut listed = [[9; 3]; 3];
    twin.keys_batch(&[1, 0, 5], &mut listed, &mut flags)?;
    assert_eq!((listed[0], flags), (keys[1], [1, 0, 0]));
    set.clear()?;
    set.resize(3)?;
    set.assign(&listed, &flags)?;
    assert_eq!(Array::copy_of(&ctx, set.keys())?.to_vec()?, [keys[1], [0; 3], [0; 3]]);
    Ok(())
}

#[test]
fn bitsets() -> Result {
    let ctx = Context::new()?;
    let (mut set, mut other) = (Bitset::new(&ctx, 4)?, Bitset::new(&ctx, 8)?);
    let (mut out, mut flags, mut count) = ([0; 3], [0; 3], 0);
    set.resize(8)?;
    set.fill(1, 3, Fill::SET)?;
    set.set_batch(&[4, 2, 7], &mut flags)?;
    assert_eq!(flags, [1, 0, 1]);
    set.reset_batch(&[7], ())?;
    set.test_batch(&[7, 1, 4], &mut flags)?;
    set.to_indices(&mut out, &mut count)?;
    assert_eq!((flags, out, count, set.size()), ([0, 1, 1], [1, 2, 4], 3, 8));
    set.rank_batch(&[1, 4, 5], &mut out)?;
    assert_eq!(out, [0, 2, 3]);
    set.select_batch(&[2, 0, 3], &mut out)?;
    assert_eq!(out, [4, 1, -1]);
    set.find_batch(1, Direction::BACKWARD, &[3, 0, 1], &mut out)?;
    set.count_range(2, 8, &mut count)?;
    assert_eq!((out, count), ([2, 4, 1], 2));

    other.copy(&set)?;
    other.claim_batch(&mut out, ())?;
    other.combine(Op::ANDNOT, &set, &mut count)?;
    assert_eq!((out, count), ([0, 3, 5], 3));
    set.assign(other.flags())?;
    assert_eq!(Array::copy_of(&ctx, set.bytes())?.to_vec()?, [0b101001]);
    set.import(&[0xFF, 0], 3)?;
    assert_eq!(set.count()?, 5);
    Ok(())
}

#[test]
fn vecarrays() -> Result {
    let ctx = Context::new()?;
    let (mut array, mut twin) = (VecArray::new(&ctx, 2, 3)?, VecArray::new(&ctx, 0, 0)?);
    let (mut values, mut owners, mut offsets) = ([0; 3], [0; 3], [0; 3]);
    array.group(&[1, 0, 1], &[7, 8, 9])?;
    twin.copy(&array)?;
    twin.expand(&[1, 0], &mut values, &mut owners, &mut offsets, ())?;
    assert_eq!((values, owners, offsets), ([7, 9, 8], [0, 0, 1], [0, 2, 3]));

    array.clear()?;
    array.resize(2, 4)?;
    array.assign_batch(&[1], &[2], &[5, 6])?;
    array.alloc_batch(&[0], &[1], &mut offsets)?;
    ctx.copy(&[4, 3], array.arena_mut().slice(2..4))?;
    assert_eq!((offsets[0], array.usage()?.used), (2, 3));
    assert_eq!(Array::copy_of(&ctx, array.arena())?.to_vec()?, [5, 6, 4, 3]);
    assert_eq!(Array::copy_of(&ctx, array.slots())?.to_vec()?, [2, 0]);
    assert_eq!(Array::copy_of(&ctx, array.sizes())?.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
fn fixedvecs() -> Result {
    let ctx = Context::new()?;
    let (mut vec, mut twin) = (FixedVec::new(&ctx, 2, 1)?, FixedVec::new(&ctx, 1, 1)?);
    let (mut out, mut count) = ([0; 4], 0);
    vec.resize(2, 3)?;
    vec.push_batch(&[1, 0, 1, 1], &[6, 7, 8, 9], &[1, 1, 0, 1], &mut out)?;
    assert_eq!(out, [0, 0, -1, 1]);
    twin.copy(&vec)?;
    vec.pop_batch(1, &mut out, &mut count)?;
    assert_eq!((&out[..2], count), (&[9, 6][..], 2));
    vec.clear()?;
    assert_eq!(vec.usage()?.used, 0);

    twin.set_sizes(&[2, 2])?;
    twin.expand((), &mut out, (), (), ())?;
    assert_eq!((out, twin.arena().count()), ([7, 0, 6, 9], 6));
    assert_eq!(Array::copy_of(&ctx, twin.items(1))?.to_vec()?, [6, 9, 0]);
    assert_eq!(Array::copy_of(&ctx, twin.sizes())?.to_vec()?, [2, 2]);
    Ok(())
}
