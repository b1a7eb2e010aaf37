! Loads the library at run time, builds a bitset and scans its bits. Indices start at 0.
! gfortran ranks.f90 -ldl -o ranks && ./ranks [LIBRARY]
program ranks_of_members
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none

  ! gpucoll_span. With a type, a count and data it is a plain array; span() leaves an argument out.
  type, bind(c) :: span
    integer(c_int32_t) :: element = 0, kind = 0
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: data = c_null_ptr, live_count = c_null_ptr
    integer(c_int64_t) :: recipe(28) = 0
  end type

  interface
    type(c_ptr) function dlopen(path, flags) bind(c)
      import
      character(kind=c_char) :: path(*)
      integer(c_int), value :: flags
    end function
    type(c_funptr) function dlsym(library, name) bind(c)
      import
      type(c_ptr), value :: library
      character(kind=c_char) :: name(*)
    end function
    type(c_ptr) function dlerror() bind(c)
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

  abstract interface
    integer(c_int) function context_create_t(backend, device, ctx) bind(c)
      import
      integer(c_int), value :: backend, device
      type(c_ptr) :: ctx
    end function
    integer(c_int) function bitset_create_t(ctx, bits, set) bind(c)
      import
      type(c_ptr), value :: ctx
      integer(c_int64_t), value :: bits
      type(c_ptr) :: set
    end function
    integer(c_int) function set_batch_t(set, indices, changed) bind(c)
      import
      type(c_ptr), value :: set
      type(span), value :: indices, changed
    end function
    integer(c_int) function count_t(set, count) bind(c)
      import
      type(c_ptr), value :: set
      integer(c_int64_t) :: count
    end function
    type(span) function flags_t(set) bind(c)
      import
      type(c_ptr), value :: set
    end function
    integer(c_int) function scan_t(ctx, in, op, mode, init, out, totals) bind(c)
      import
      type(c_ptr), value :: ctx
      type(span), value :: in, init, out, totals
      integer(c_int), value :: op, mode
    end function
    subroutine destroy_t(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
    type(c_ptr) function last_error_t() bind(c)
      import
    end function
  end interface

  integer(c_int), parameter :: rtld_now = 2, backend_auto = 0, i32 = 6, op_add = 0, exclusive = 1
  integer(c_int64_t), parameter :: bits = 1000000
  procedure(context_create_t), pointer :: context_create
  procedure(bitset_create_t), pointer :: bitset_create
  procedure(set_batch_t), pointer :: bitset_set_batch
  procedure(count_t), pointer :: bitset_count
  procedure(flags_t), pointer :: bitset_flags
  procedure(scan_t), pointer :: prefix_scan
  procedure(destroy_t), pointer :: context_destroy, bitset_destroy
  procedure(last_error_t), pointer :: last_error

  integer(c_int32_t), target :: members(5) = [999999, 3, 500000, 64, 3]
  integer(c_int32_t), target, save :: ranks(0:bits - 1)
  integer(c_int64_t) :: member_count
  character(4096) :: path = 'libgpucoll.so.0'
  type(c_ptr) :: library, ctx, set

  if (command_argument_count() > 0) call get_command_argument(1, path)
  library = dlopen(trim(path) // c_null_char, rtld_now)
  if (.not. c_associated(library)) call fail(dlerror())
  call c_f_procpointer(find('context_create'), context_create)
  call c_f_procpointer(find('context_destroy'), context_destroy)
  call c_f_procpointer(find('bitset_create'), bitset_create)
  call c_f_procpointer(find('bitset_destroy'), bitset_destroy)
  call c_f_procpointer(find('bitset_set_batch'), bitset_set_batch)
  call c_f_procpointer(find('bitset_count'), bitset_count)
  call c_f_procpointer(find('bitset_flags'), bitset_flags)
  call c_f_procpointer(find('scan'), prefix_scan)
  call c_f_procpointer(find('last_error'), last_error)

  call must(context_create(backend_auto, 0, ctx))
  call must(bitset_create(ctx, bits, set))
  call must(bitset_set_batch(set, span(i32, count=size(members), data=c_loc(members)), span()))
  call must(bitset_count(set, member_count))
  call must(prefix_scan(ctx, bitset_flags(set), op_add, exclusive, span(), &
                        span(i32, count=bits, data=c_loc(ranks)), span()))
  print '(a, i0)', 'members: ', member_count, 'below 600000: ', ranks(600000)
  call bitset_destroy(set)
  call context_destroy(ctx)

contains

  type(c_funptr) function find(name)
    character(*), intent(in) :: name
    find = dlsym(library, 'gpucoll_' // name // c_null_char)
    if (.not. c_associated(find)) call fail(dlerror())
  end function

  subroutine must(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) call fail(last_error())
  end subroutine

  subroutine fail(message)
    type(c_ptr), intent(in) :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(message, letters, [strlen(message)])
    write (error_unit, '(*(a))') letters
    stop 1
  end subroutine
end program
