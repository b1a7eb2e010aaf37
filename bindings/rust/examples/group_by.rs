use gpucoll::{Context, HashSet, Op};

fn main() -> gpucoll::Result {
    let (customers, amounts) = ([9001, 17, 9001, 420], [5, 8, 7, 3]);
    let (mut ids, mut totals) = ([0usize; 4], [0; 4]);
    let ctx = Context::new()?;
    let mut set = HashSet::new(&ctx, 4)?;
    set.insert_batch(&customers, &mut ids, ())?;
    ctx.scatter_reduce(&amounts, &ids, Op::ADD, &mut totals)?;
    println!("customer {} spent {}", customers[0], totals[ids[0]]);
    Ok(())
}
