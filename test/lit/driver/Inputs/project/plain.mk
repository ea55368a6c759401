program: main.o library.o
	$(CC) $(LDFLAGS) $^ -o $@

CPPFLAGS += -MMD
-include *.d
