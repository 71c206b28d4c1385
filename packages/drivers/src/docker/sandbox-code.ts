/**
 * The sandbox's program, as machine code, so that it needs no pull and no compiler. Both listings do this:
 *
 *     ignore SIGCHLD, so that the kernel reaps children, and the orphans of a shared process namespace
 *     for each argument, a route: listen on its port, and fork a process that
 *       for each connection: forks one that connects to the route's target, and forks again, so that
 *         each of the two copies one direction, and passes on its end
 *     sleep for ever
 */
export const SANDBOX_CODE = {
  amd64: [
    "6a00", // push 0
    "6a00", // push 0
    "6a00", // push 0
    "6a01", // push 1 (SIG_IGN)
    "b80d000000", // mov eax, 13 (rt_sigaction)
    "bf11000000", // mov edi, 17 (SIGCHLD)
    "4889e6", // mov rsi, rsp
    "31d2", // xor edx, edx
    "41ba08000000", // mov r10d, 8
    "0f05", // syscall
    "488d5c2428", // lea rbx, [rsp + 40] (argv)

    "4883c308", // next: add rbx, 8
    "488b33", // mov rsi, [rbx]
    "4885f6", // test rsi, rsi
    "7417", // jz sleep
    "4531e4", // xor r12d, r12d (the route)

    "0fb606", // digit: movzx eax, byte ptr [rsi]
    "48ffc6", // inc rsi
    "83e830", // sub eax, 48
    "7812", // js bind
    "4d6be40a", // imul r12, r12, 10
    "4901c4", // add r12, rax
    "ebec", // jmp digit

    "b822000000", // sleep: mov eax, 34 (pause)
    "0f05", // syscall
    "ebf7", // jmp sleep

    "4489e0", // bind: mov eax, r12d
    "c1e010", // shl eax, 16
    "b002", // mov al, 2 (AF_INET)
    "bd31000000", // mov ebp, 49 (bind)
    "e8ab000000", // call open
    "4189fd", // mov r13d, edi (the listener)
    "be00100000", // mov esi, 4096
    "b832000000", // mov eax, 50 (listen)
    "0f05", // syscall
    "b839000000", // mov eax, 57 (fork)
    "0f05", // syscall
    "85c0", // test eax, eax
    "75a8", // jnz next

    "4489ef", // accept: mov edi, r13d
    "31f6", // xor esi, esi
    "31d2", // xor edx, edx
    "b82b000000", // mov eax, 43 (accept)
    "0f05", // syscall
    "89c7", // mov edi, eax
    "85c0", // test eax, eax
    "78ec", // js accept
    "b839000000", // mov eax, 57 (fork)
    "0f05", // syscall
    "85c0", // test eax, eax
    "7409", // jz connect
    "b803000000", // mov eax, 3 (close)
    "0f05", // syscall
    "ebd8", // jmp accept

    "4189fd", // connect: mov r13d, edi (read from this)
    "4c89e0", // mov rax, r12
    "66b80200", // mov ax, 2 (AF_INET)
    "bd2a000000", // mov ebp, 42 (connect)
    "e855000000", // call open
    "4189fe", // mov r14d, edi (write to this)
    "4881ec00000100", // sub rsp, 65536
    "b839000000", // mov eax, 57 (fork)
    "0f05", // syscall
    "85c0", // test eax, eax
    "7834", // js exit
    "7403", // jz copy
    "4587ee", // xchg r13d, r14d

    "4489ef", // copy: mov edi, r13d
    "4889e6", // mov rsi, rsp
    "ba00000100", // mov edx, 65536
    "31c0", // xor eax, eax (read)
    "0f05", // syscall
    "4489f7", // mov edi, r14d
    "89c2", // mov edx, eax
    "85c0", // test eax, eax
    "7e0b", // jle finish
    "b801000000", // mov eax, 1 (write)
    "0f05", // syscall
    "39d0", // cmp eax, edx
    "74dd", // je copy

    "be01000000", // finish: mov esi, 1 (SHUT_WR)
    "b830000000", // mov eax, 48 (shutdown)
    "0f05", // syscall

    "bf01000000", // exit: mov edi, 1
    "b83c000000", // mov eax, 60 (exit)
    "0f05", // syscall

    "50", // open: push rax (an address, for the call in ebp)
    "bf02000000", // mov edi, 2 (AF_INET)
    "be01000000", // mov esi, 1 (SOCK_STREAM)
    "31d2", // xor edx, edx
    "b829000000", // mov eax, 41 (socket)
    "0f05", // syscall
    "89c7", // mov edi, eax
    "be06000000", // mov esi, 6 (IPPROTO_TCP)
    "ba01000000", // mov edx, 1 (TCP_NODELAY)
    "4989e2", // mov r10, rsp (not zero)
    "41b804000000", // mov r8d, 4
    "b836000000", // mov eax, 54 (setsockopt)
    "0f05", // syscall
    "4889e6", // mov rsi, rsp
    "ba10000000", // mov edx, 16
    "89e8", // mov eax, ebp
    "0f05", // syscall
    "85c0", // test eax, eax
    "75b4", // jnz exit
    "58", // pop rax
    "c3", // ret
  ],
  arm64: [
    "f3230091", // add x19, sp, 8 (argv)
    "200080d2", // mov x0, 1 (SIG_IGN)
    "ff7fbfa9", // stp xzr, xzr, [sp, -16]!
    "e07fbfa9", // stp x0, xzr, [sp, -16]!
    "200280d2", // mov x0, 17 (SIGCHLD)
    "e1030091", // mov x1, sp
    "020080d2", // mov x2, 0
    "030180d2", // mov x3, 8
    "c81080d2", // mov x8, 134 (rt_sigaction)
    "010000d4", // svc 0

    "618e40f8", // next: ldr x1, [x19, 8]!
    "010100b4", // cbz x1, sleep
    "140080d2", // mov x20, 0 (the route)
    "420180d2", // mov x2, 10

    "20144038", // digit: ldrb w0, [x1], 1
    "00c000f1", // subs x0, x0, 48
    "44010054", // b.mi bind
    "9402029b", // madd x20, x20, x2, x0
    "fcffff17", // b digit

    "000080d2", // sleep: mov x0, 0
    "010080d2", // mov x1, 0
    "020080d2", // mov x2, 0
    "030080d2", // mov x3, 0
    "280980d2", // mov x8, 73 (ppoll)
    "010000d4", // svc 0
    "faffff17", // b sleep

    "803e1053", // bind: lsl w0, w20, 16
    "181980d2", // mov x24, 200 (bind)
    "37000094", // bl open
    "f50317aa", // mov x21, x23 (the listener)
    "e00315aa", // mov x0, x21
    "010082d2", // mov x1, 4096
    "281980d2", // mov x8, 201 (listen)
    "010000d4", // svc 0
    "2c000094", // bl fork
    "e0fcffb5", // cbnz x0, next

    "e00315aa", // accept: mov x0, x21
    "010080d2", // mov x1, 0
    "020080d2", // mov x2, 0
    "481980d2", // mov x8, 202 (accept)
    "010000d4", // svc 0
    "60ffffb7", // tbnz x0, 63, accept
    "f60300aa", // mov x22, x0 (read from this, and write to x23)
    "23000094", // bl fork
    "a00000b4", // cbz x0, connect
    "e00316aa", // mov x0, x22
    "280780d2", // mov x8, 57 (close)
    "010000d4", // svc 0
    "f4ffff17", // b accept

    "e00314aa", // connect: mov x0, x20
    "781980d2", // mov x24, 203 (connect)
    "20000094", // bl open
    "ff4340d1", // sub sp, sp, 65536
    "19000094", // bl fork
    "a002f8b7", // tbnz x0, 63, exit
    "800000b4", // cbz x0, copy
    "e00316aa", // mov x0, x22
    "f60317aa", // mov x22, x23
    "f70300aa", // mov x23, x0

    "e00316aa", // copy: mov x0, x22
    "e1030091", // mov x1, sp
    "2200a0d2", // mov x2, 65536
    "e80780d2", // mov x8, 63 (read)
    "010000d4", // svc 0
    "020000f1", // subs x2, x0, 0
    "cd000054", // b.le finish
    "e00317aa", // mov x0, x23
    "080880d2", // mov x8, 64 (write)
    "010000d4", // svc 0
    "1f0002eb", // cmp x0, x2
    "a0feff54", // b.eq copy

    "e00317aa", // finish: mov x0, x23
    "210080d2", // mov x1, 1 (SHUT_WR)
    "481a80d2", // mov x8, 210 (shutdown)
    "010000d4", // svc 0

    "200080d2", // exit: mov x0, 1
    "a80b80d2", // mov x8, 93 (exit)
    "010000d4", // svc 0

    "200280d2", // fork: mov x0, 17 (SIGCHLD)
    "010080d2", // mov x1, 0
    "881b80d2", // mov x8, 220 (clone)
    "010000d4", // svc 0
    "c0035fd6", // ret

    "400080f2", // open: movk x0, 2 (AF_INET, in an address for the call in x24)
    "e00300f9", // str x0, [sp]
    "400080d2", // mov x0, 2 (AF_INET)
    "210080d2", // mov x1, 1 (SOCK_STREAM)
    "020080d2", // mov x2, 0
    "c81880d2", // mov x8, 198 (socket)
    "010000d4", // svc 0
    "f70300aa", // mov x23, x0
    "c10080d2", // mov x1, 6 (IPPROTO_TCP)
    "220080d2", // mov x2, 1 (TCP_NODELAY)
    "e3030091", // mov x3, sp (not zero)
    "840080d2", // mov x4, 4
    "081a80d2", // mov x8, 208 (setsockopt)
    "010000d4", // svc 0
    "e00317aa", // mov x0, x23
    "e1030091", // mov x1, sp
    "020280d2", // mov x2, 16
    "e80318aa", // mov x8, x24
    "010000d4", // svc 0
    "a0fcffb5", // cbnz x0, exit
    "c0035fd6", // ret
  ],
};
