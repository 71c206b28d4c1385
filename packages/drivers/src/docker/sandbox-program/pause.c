// The one program in the slipway-sandbox image. It holds a container's namespaces open by sleeping for ever.
// Each argument, PORT:ADDRESS:TARGET_PORT, also makes it pass TCP connections from that port to that target.
//
// After a change, run `npm run build:sandbox` and commit the two executables beside this file.
#include "linux.h"

struct route {
  struct sockaddr_in from, to;
};

// Reads digits, and steps over the separator after them.
static unsigned read_number(const char **text) {
  unsigned number = 0;
  for (; **text >= '0' && **text <= '9'; ++*text) number = number * 10 + (**text - '0');
  if (**text) ++*text;
  return number;
}

static struct route read_route(const char *text) {
  struct route route = {.from.family = AF_INET, .to.family = AF_INET};
  route.from.port = htons(read_number(&text));
  for (int i = 0; i < 4; i++) route.to.address[i] = read_number(&text);
  route.to.port = htons(read_number(&text));
  return route;
}

// Small writes go out at once, as they would with no forwarder in between. Accepted connections inherit that.
static int open_socket(void) {
  int fd = socket(AF_INET, SOCK_STREAM), on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on);
  return fd;
}

// Copies until either side ends, and passes the end on. A write blocks until all is taken, so a short one has failed.
static _Noreturn void copy(int from, int to) {
  char buffer[65536];
  long length;
  do length = read(from, buffer, sizeof buffer);
  while (length > 0 && write(to, buffer, length) == length);
  shutdown(to, SHUT_WR);
  exit(0);
}

// One process copies each direction.
static _Noreturn void forward(int client, const struct sockaddr_in *to) {
  int target = open_socket();
  if (connect(target, to) < 0) exit(1);
  int child = fork();
  if (child < 0) exit(1);
  if (child == 0) copy(client, target);
  copy(target, client);
}

static _Noreturn void serve(int listener, const struct sockaddr_in *to) {
  for (;;) {
    int client = accept(listener);
    if (client < 0) continue;
    if (fork() == 0) forward(client, to);
    close(client);
  }
}

_Noreturn void run(char **arguments) {
  // The kernel then reaps our children, and the orphans of a shared process namespace.
  ignore_signal(SIGCHLD);
  for (; *arguments; arguments++) {
    struct route route = read_route(*arguments);
    int listener = open_socket();
    if (bind(listener, &route.from) < 0 || listen(listener, 4096) < 0) exit(1);
    int child = fork();
    if (child < 0) exit(1);
    if (child == 0) serve(listener, &route.to);
  }
  for (;;) pause();
}
