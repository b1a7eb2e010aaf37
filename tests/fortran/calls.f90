! The module's spans, and a call for each way in which it passes an argument. With an argument, it
! makes the mistake of that name.
program calls
  use, intrinsic :: iso_c_binding
  use gpucoll
  implicit none
  type(gpucoll_context) :: ctx
  integer :: checks = 0
  character(20) :: mistake

  call gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, ctx)
  call get_command_argument(1, mistake)
  if (mistake /= '') call make(mistake)
  call element_types()
  call sections()
  call components_and_records()
  call iterators()
  call arrays_of_the_context()
  call containers()
  call loops()
  call errors()
  print '(i0, 2a)', checks, ' checks passed on ', gpucoll_context_name(ctx)
  call gpucoll_context_destroy(ctx)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
    checks = checks + 1
  end subroutine

  subroutine expect_items(span, items, what)
    type(gpucoll_span), intent(in) :: span
    integer, intent(in) :: items(:)
    character(*), intent(in) :: what
    integer, target :: got(size(items))
    got = -99
    call gpucoll_copy(ctx, gpucoll_cast(span, GPUCOLL_I32), gpucoll_array(got))
    call expect(span%count == size(items) .and. all(got == items), what)
  end subroutine

  subroutine element_types()
    integer(c_int8_t), target :: bytes(2) = int([-1, 2], c_int8_t)
    integer(c_int16_t), target :: shorts(2) = int([-300, 2], c_int16_t)
    integer(c_int64_t), target :: longs(2) = [-70000, 2]
    real(c_double), target :: doubles(2) = [-1.5, 2.5]
    logical(c_bool), target :: flags(2)
    complex, target :: waves(2) = [(1, 2), (3, 4)], picked
    call expect_items(gpucoll_array(bytes), [-1, 2], 'I8')
    call expect_items(gpucoll_array(shorts), [-300, 2], 'I16')
    call expect_items(gpucoll_array(longs), [-70000, 2], 'I64')
    call gpucoll_copy(ctx, gpucoll_map_real(gpucoll_array(doubles), GPUCOLL_OP_GT, 0.5), gpucoll_array(flags))
    call expect(logical(flags(2) .and. .not. flags(1)), 'flags')
    call gpucoll_gather(ctx, gpucoll_array(waves), gpucoll_value(1), GPUCOLL_BOUNDS_REPORT, gpucoll_array(picked))
    call expect(nint(picked%re) == 3 .and. nint(picked%im) == 4, 'complex')
  end subroutine

  subroutine sections()
    integer, target :: a(-1:2, 0:2), cube(2, 2, 2)
    integer, allocatable, target :: empty(:, :)
    integer :: k
    a = reshape([(k, k=1, 12)], shape(a))
    cube = reshape([(k, k=1, 8)], shape(cube))
    allocate (empty(3, 0))
    call expect_items(gpucoll_array(a), [(k, k=1, 12)], 'a matrix')
    call expect_items(gpucoll_array(a(:, 1)), [5, 6, 7, 8], 'a column')
    call expect_items(gpucoll_array(a(0, :)), [2, 6, 10], 'a row')
    call expect_items(gpucoll_array(a(0:0, :)), [2, 6, 10], 'a row of rank 2')
    call expect_items(gpucoll_array(a(::2, :)), [1, 3, 5, 7, 9, 11], 'every other row')
    call expect_items(gpucoll_array(a(2, 2)), [12], 'an element')
    call expect_items(gpucoll_array(cube(2:2, :, :)), [2, 4, 6, 8], 'a face')
    call expect_items(gpucoll_array(empty), [integer ::], 'an empty array')
    call gpucoll_copy(ctx, gpucoll_constant(0, 3), gpucoll_array(a(1, :)))
    call expect(all(pack(a, .true.) == [1, 2, 0, 4, 5, 6, 0, 8, 9, 10, 0, 12]), 'a row as an output')
    deallocate (empty)
  end subroutine

  subroutine components_and_records()
    type, bind(c) :: item
      integer(c_int) :: id, weight
    end type
    type(item), target :: items(3) = [item(1, 30), item(2, 10), item(3, 20)], sorted(3)
    integer, target :: order(3)
    integer :: record
    record = GPUCOLL_RECORD(c_sizeof(items(1)))
    call expect_items(gpucoll_array(items%weight), [30, 10, 20], 'a later component')
    call expect_items(gpucoll_array(items(::2)%weight), [30, 20], 'a component of a section')
    call gpucoll_sort(ctx, gpucoll_array(items%weight), order=gpucoll_array(order))
    call gpucoll_gather(ctx, gpucoll_array(record, c_loc(items), 3), gpucoll_array(order), &
                        GPUCOLL_BOUNDS_REPORT, gpucoll_array(record, c_loc(sorted), 3))
    call expect(all(order == [1, 2, 0] .and. sorted%id == [2, 3, 1]), 'records')
    call expect(gpucoll_type_size(GPUCOLL_RECORD(2**24 - 1)) == 2**24 - 1, 'the largest record')
    call expect(GPUCOLL_RECORD(2**24 + 1) == 0 .and. GPUCOLL_RECORD(-1) == 0, 'no record')
  end subroutine

  subroutine iterators()
    type(gpucoll_span) :: long
    call expect_items(gpucoll_counting(5.0, 2.0, 3), [5, 7, 9], 'counting')
    long = gpucoll_map_int(gpucoll_counting(0_c_int64_t, 1_c_int64_t, 2_c_int64_t**40), GPUCOLL_OP_SUB, 2_c_int64_t**33)
    call expect_items(gpucoll_slice(long, 2_c_int64_t**33, 2), [0, 1], 'sizes of both kinds')
  end subroutine

  ! On a GPU, all but the last call are queued.
  subroutine arrays_of_the_context()
    type(gpucoll_span) :: numbers, kept, counter
    integer(c_int64_t), pointer :: count
    integer, target :: total
    call gpucoll_array_create(ctx, GPUCOLL_I32, 100000, kept)
    call gpucoll_array_create(ctx, GPUCOLL_U64, 1, counter)
    call c_f_pointer(counter%data, count)
    numbers = gpucoll_counting(1, 1, 100000)
    call gpucoll_copy(ctx, numbers, kept)
    call gpucoll_select(ctx, numbers, gpucoll_map_int(numbers, GPUCOLL_OP_LE, 100), kept, count)
    call gpucoll_reduce(ctx, gpucoll_live(kept, count), GPUCOLL_OP_ADD, gpucoll_array(total))
    call expect(total == 5050, 'a live count')
    call gpucoll_array_destroy(kept)
    call gpucoll_array_destroy(counter)
    call expect(kept%count == 0, 'a destroyed array is forgotten')
  end subroutine

  subroutine containers()
    integer, target :: keys(4) = [70, 20, 70, 50], listed(3)
    type(gpucoll_hashset) :: set
    type(gpucoll_bitset) :: bits
    type(gpucoll_usage) :: usage
    integer(c_int64_t) :: count
    call gpucoll_hashset_create(ctx, GPUCOLL_I32, 0, set)
    call gpucoll_hashset_insert_growing(set, gpucoll_array(keys))
    call gpucoll_hashset_usage(set, usage)
    call expect(usage%used == 3 .and. usage%vectors == 1, 'usage')
    call expect_items(gpucoll_slice(gpucoll_hashset_keys(set), 0, usage%used), [70, 20, 50], 'keys')
    call gpucoll_bitset_create(ctx, 100, bits)
    call gpucoll_bitset_set_batch(bits, gpucoll_hashset_keys(set))
    call gpucoll_bitset_to_indices(bits, gpucoll_array(listed))
    call gpucoll_bitset_combine(gpucoll_bitset(), bits, GPUCOLL_OP_AND, bits, count)
    call expect(all(listed == [20, 50, 70]) .and. count == 3, 'a bitset')
    call gpucoll_bitset_destroy(bits)
    call gpucoll_hashset_destroy(set)
    call expect(.not. c_associated(set%address), 'a destroyed handle is forgotten')
  end subroutine

  subroutine loops()
    integer, target :: y(2, 2)
    character(100) :: body = 'y[i] = i * step'
    character(8) :: name = 'step'
    call gpucoll_for_each(ctx, size(y, kind=c_int64_t), body, &
                          [gpucoll_binding('y', gpucoll_array(y)), gpucoll_binding(name, gpucoll_value(10))])
    call expect(all(pack(y, .true.) == [0, 10, 20, 30]), 'padded strings, and i from 0')
  end subroutine

  subroutine errors()
    integer, target :: table(2) = [5, 6], got
    integer :: stat
    call gpucoll_for_each(ctx, 1, 'y[i] = 1', [gpucoll_binding ::], stat)
    call expect(stat == GPUCOLL_ERROR_INVALID_ARGUMENT, 'an unknown name')
    call expect(index(gpucoll_last_error(), 'gpucoll_for_each: line 1, column 1: `y`') == 1, 'its message')
    call gpucoll_gather(ctx, gpucoll_array(table), gpucoll_value(2), GPUCOLL_BOUNDS_REPORT, gpucoll_array(got), stat)
    call expect(gpucoll_status_name(stat) == 'GPUCOLL_ERROR_OUT_OF_RANGE', 'indices count from 0')
    call gpucoll_context_sync(ctx, stat)
    call expect(stat == GPUCOLL_OK, 'success')
  end subroutine

  subroutine make(mistake)
    character(*), intent(in) :: mistake
    integer, target :: a(4, 4) = 0
    integer, allocatable, target, save :: absent(:)
    select case (mistake)
    case ('uneven'); call gpucoll_sort(ctx, gpucoll_array(a(2:3, 2:3)))
    case ('backwards'); call gpucoll_sort(ctx, gpucoll_array(a(4:1:-1, 1)))
    case ('unallocated'); call gpucoll_sort(ctx, gpucoll_array(absent))
    case ('omitted'); call gpucoll_copy(ctx, gpucoll_array(a))
    end select
  end subroutine
end program
