/* Keeps only code and constants, and so nothing that names the toolchain or the machine that built it. */
PHDRS {
  code PT_LOAD FILEHDR PHDRS FLAGS(5); /* read and execute */
  stack PT_GNU_STACK FLAGS(6); /* read and write */
}

SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .text : { *(.text*) *(.rodata*) } :code
  /DISCARD/ : { *(.comment) *(.note*) *(.eh_frame*) }
}
