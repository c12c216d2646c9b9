#include "base/sha256.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

enum {
    BLOCK_BYTES = 64,
    ROUNDS = 64
};

struct hash {
    uint32_t state[8];
    uint64_t length;
    uint8_t block[BLOCK_BYTES];
};

static const struct hash empty = {{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                   0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};

static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void expand(const uint8_t block[BLOCK_BYTES], uint32_t words[ROUNDS])
{
    memcpy(words, block, BLOCK_BYTES);
    for (int i = 0; i < 16; i++)
        words[i] = be32toh(words[i]);
    for (int i = 16; i < ROUNDS; i++) {
        const uint32_t far = words[i - 15], near = words[i - 2];

        words[i] = words[i - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) + words[i - 7] +
                   (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
}

/* The letters are the standard's. */
static void compress(uint32_t state[8], const uint8_t block[BLOCK_BYTES])
{
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    uint32_t words[ROUNDS];

    expand(block, words);
    for (int i = 0; i < ROUNDS; i++) {
        const uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                            ((e & f) ^ (~e & g)) + round_constants[i] + words[i];
        const uint32_t t2 =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));

        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void add(struct hash *hash, const void *data, size_t length)
{
    for (const uint8_t *rest = data; length > 0;) {
        const size_t used = hash->length % BLOCK_BYTES;
        const size_t step = size_min(length, BLOCK_BYTES - used);

        memcpy(hash->block + used, rest, step);
        hash->length += step;
        rest += step;
        length -= step;
        if (used + step == BLOCK_BYTES)
            compress(hash->state, hash->block);
    }
}

static void finish(struct hash *hash, char out[SHA256_TEXT_SIZE])
{
    static const uint8_t padding[BLOCK_BYTES] = {0x80};
    const uint64_t bits = htobe64(hash->length * 8);

    add(hash, padding, BLOCK_BYTES - (hash->length + sizeof bits) % BLOCK_BYTES);
    add(hash, &bits, sizeof bits);
    for (size_t i = 0; i < 8; i++)
        snprintf(out + 8 * i, 9, "%08" PRIx32, hash->state[i]);
}

void sha256_of(const void *data, size_t length, char out[SHA256_TEXT_SIZE])
{
    struct hash hash = empty;

    add(&hash, data, length);
    finish(&hash, out);
}

static bool add_file(struct hash *hash, int fd)
{
    uint8_t chunk[16 * 1024];
    struct stat status;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (;;) {
        const ssize_t got = read(fd, chunk, sizeof chunk);

        if (got > 0)
            add(hash, chunk, (size_t)got);
        else if (got == 0 || errno != EINTR)
            return got == 0;
    }
}

bool sha256_of_file(const char *path, char out[SHA256_TEXT_SIZE])
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct hash hash = empty;

    if (fd < 0)
        return false;
    const bool whole = add_file(&hash, fd);
    close(fd);
    if (whole)
        finish(&hash, out);
    return whole;
}
