# Writes 6,000 packages into pc/, each requiring four more.
BEGIN {
  count = 6000
  for (i = 1; i <= count; i++) {
    file = "pc/p" i ".pc"
    printf "Name: p%d\nDescription: test\nVersion: 1.%d\nLibs: -lp%d\nRequires:", i, i, i > file
    for (k = 4 * i - 2; k <= 4 * i + 1 && k <= count; k++) printf " p%d", k > file
    print "" > file
    close(file)
  }
}
