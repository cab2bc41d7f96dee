"""Ways in which a sketch can make a compiler read a file."""

SECRET = b"swordfish"

# @ is the path of a file that the test has made. Each gets its content out of an unguarded GCC.
READERS = {
    "include": '#include "@"',
    "angle brackets": "#include <@>",
    "upwards": '#include "' + "../" * 30 + '@"',
    "macro": '#define FILE "@"\n#include FILE',
    "digraph": '%:include "@"',
    "split word": '#inc\\\nlu\\ \nde "@"',
    "comments": '/* */ # /*\n*/ include /* */ "@"',
    "form feed": '#\finclude "@"',
    "carriage return": '// \r#include "@"',
    "import": '#import "@"',
    "include_next": '#include_next "@"',
    "after a decoy": '/* #include "*/ # include <@> //"',
    "line": '#line 1 "@"\n?',
    "incbin": 'asm(".incbin \\"@\\"");',
    "pasted strings": 'asm(".INC" "BIN\\40\\"@\\"");',
    "assembler include": 'asm(".include \\"@\\"");',
    "assembler macro": 'asm(".irp x,bin\\n.inc\\\\x \\"@\\"\\n.endr");',
    "after text": 'asm(".ascii \\"a\\"; .incbin \\"@\\"");',
    "section name": 'int x __attribute__((used, section(".data\\n.incbin \\"@\\"\\n#"))) = 1;',
    "symbol name": 'void f() asm("f\\n.incbin \\"@\\"\\n#"); void (*g)() = f;',
}
