# ffmpeg sends 25 frames a second through socat to GStreamer. Faulty: its filter takes 90 ms.
if [ "$1" = faulty ]; then microseconds=90000; else microseconds=5000; fi
socat -u -b 65536 UNIX-LISTEN:video.sock - |
    gst-launch-1.0 -v fdsrc blocksize=65536 ! \
        rawvideoparse format=gray8 width=320 height=200 framerate=25/1 ! \
        queue name=filter max-size-buffers=3 ! identity sleep-time=$microseconds ! \
        queue name=display ! fakesink silent=false sync=false |
    grep --line-buffered chain &
ffmpeg -nostdin -v error -re -f lavfi -i testsrc2=size=320x200:rate=25 -pix_fmt gray \
    -f rawvideo - | socat -u -b 65536 - UNIX-CONNECT:video.sock,retry=100,interval=0.05
