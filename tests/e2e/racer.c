// Makes one system call again and again, while a second thread swaps its argument between an
// allowed one and a forbidden one. Prints what came of it.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sockaddr_un name = {AF_UNIX};
static char** choices;

static void* Swap(void* unused) {
  for (unsigned turn = 0;; ++turn) {
    const char* from = choices[turn % 2];
    volatile char* to = name.sun_path;
    do *to++ = *from;
    while (*from++);
  }
  return unused;
}

static void StartSwapping(void) {
  pthread_t thread;
  strcpy(name.sun_path, choices[0]);
  pthread_create(&thread, NULL, Swap, NULL);
}

int main(int count, char** words) {
  if (count != 4) return 2;
  const char* const path = name.sun_path;
  const char call = words[1][0];
  choices = words + 2;
  if (call == 'e' || call == 'w') {
    for (int i = 0; i < 300; ++i) {
      if (fork() == 0) {
        StartSwapping();
        if (call == 'e') execl(path, "echo", "ran", NULL);
        if (call == 'w') execl("/bin/echo", "echo", path, NULL);
        _exit(1);
      }
      wait(NULL);
    }
    return 0;
  }
  StartSwapping();
  for (int i = 0; i < 5000; ++i) {
    char text[32] = "";
    struct stat status;
    const int fd = call == 'o' ? open(path, O_RDONLY) : socket(AF_UNIX, SOCK_STREAM, 0);
    if (call == 'o' && read(fd, text, sizeof text - 1) > 0) puts(text);
    if (call == 's' && stat(path, &status) == 0 && S_ISREG(status.st_mode))
      printf("%ld\n", (long)status.st_size);
    if (call == 'c') puts(connect(fd, (struct sockaddr*)&name, sizeof name) ? "failed" : "reached");
    close(fd);
  }
}
